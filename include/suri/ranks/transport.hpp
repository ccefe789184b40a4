// What Suri needs of a message-passing library. A lone process has no transport.
#pragma once

#include <suri/core/error.hpp>
#include <suri/core/shared.hpp>

namespace suri::detail {

/// Every collective call begins with a ballot, which takes the maximum of each of these words over all ranks.
enum BallotWord : std::uint8_t {
    ballot_call = 0,    ///< This is a digest of the call, followed by its complement.
    ballot_state = 2,   ///< This is a digest of what the ranks may differ in without harm, followed by its complement.
    ballot_threads = 4, ///< The transport uses this word for itself.
    /// This is zero, except that a rank that has dropped the transport or is ending gives `count - rank`, so that no
    /// other rank waits for it.
    ballot_leaver = 5,
    ballot_words
};

class Transport {
public:
    /// Under `totals`, the words come in blocks of `total_words`. In each block, the word `largest_word` takes the
    /// maximum, and the others take the sum.
    enum class Merge : std::uint8_t { sum, max, bit_or, totals };
    static constexpr int total_words = 72;
    static constexpr int largest_word = 68;

    /// These only start a transfer. The transfers between two ranks match in order.
    virtual void send(void const* data, Index bytes, int peer) = 0;
    virtual void receive(void* data, Index bytes, int peer) = 0;
    /// Moves the transfers along, and returns whether all are done.
    virtual bool poll() = 0;
    virtual void wait() = 0;

    /// All ranks call these, and all get the result.
    virtual void combine(std::uint64_t* words, Index count, Merge merge) = 0;
    virtual void broadcast(void* data, Index bytes, int from) = 0;

    /// Combines a ballot. Returns a transport on which all ranks can go on, even if the ballot shows that they
    /// disagree.
    virtual Transport& vote(std::uint64_t* ballot) {
        combine(ballot, ballot_words, Merge::max);
        return *this;
    }

    /// Returns a transport of the same ranks for a new grid, whose calls cannot mix with those of other grids. If it
    /// returns null, the grid shares this transport. All ranks call it.
    virtual Shared<Transport> for_grid(std::string const& /*description*/) { return {}; }

    /// Tells the transport that a GPU's runtime has started.
    virtual void expect_gpu() {}

    /// Says whether transfers can take addresses in this kind of device memory.
    virtual bool reaches(std::string_view memory) const = 0;

    /// Returns the address of the MPI communicator, if another library may use it. The transport must be locked during
    /// that use.
    virtual void const* native() const { return nullptr; }
    virtual void lock() {}
    virtual void unlock() {}

    /// Ends all ranks. If several call it, one of them prints its message.
    [[noreturn]] virtual void stop(std::string const& message) = 0;

    std::string label; ///< This describes the grid that the transport belongs to, if any.
    int rank = 0;
    int count = 1;
    int on_node = 1; ///< This many ranks share this rank's memory, counting this rank.
    int busy = 0;    ///< This rank is in the middle of this many collective calls.

protected:
    ~Transport() = default;
};

} // namespace suri::detail
