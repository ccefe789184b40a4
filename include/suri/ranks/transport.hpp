// What Suri needs of a message-passing library. A lone process has no transport.
#pragma once

#include <suri/core/error.hpp>
#include <suri/core/shared.hpp>

namespace suri::detail {

/// Every collective call begins with a ballot: the maximum over all ranks of each of these words.
enum BallotWord : std::uint8_t {
    ballot_call = 0,    ///< a digest of the call, and then its complement
    ballot_state = 2,   ///< likewise, of what the ranks may differ in without harm
    ballot_threads = 4, ///< for the transport's own use
    /// Zero, except from a rank that has dropped the transport or is ending. That gives `count - rank`, so that no
    /// other waits for it.
    ballot_leaver = 5,
    ballot_words
};

class Transport {
public:
    enum class Merge : std::uint8_t { sum, max, bit_or };

    /// These only start a transfer. Those between two ranks match in order.
    virtual void send(void const* data, Index bytes, int peer) = 0;
    virtual void receive(void* data, Index bytes, int peer) = 0;
    /// Moves the transfers along, and returns whether all are done.
    virtual bool poll() = 0;
    virtual void wait() = 0;

    /// All ranks call these, and all get the result.
    virtual void combine(std::uint64_t* words, Index count, Merge merge) = 0;
    virtual void broadcast(void* data, Index bytes, int from) = 0;

    /// Combines a ballot. Returns a transport on which all ranks can go on even if it shows that they disagree.
    virtual Transport& vote(std::uint64_t* ballot) {
        combine(ballot, ballot_words, Merge::max);
        return *this;
    }

    /// A transport of the same ranks for a new grid, whose calls cannot mix with those of other grids. If it is null,
    /// the grid shares this one. All ranks call it.
    virtual Shared<Transport> for_grid(std::string const& /*description*/) { return {}; }

    /// Whether transfers can take addresses in this kind of device memory.
    virtual bool reaches(std::string_view memory) const = 0;

    /// The address of its MPI communicator, if another library may use that. The transport must be locked meanwhile.
    virtual void const* native() const { return nullptr; }
    virtual void lock() {}
    virtual void unlock() {}

    /// Ends all ranks. If several call it, one of them prints its message.
    [[noreturn]] virtual void stop(std::string const& message) = 0;

    std::string label; ///< which grid's it is, if any
    int rank = 0;
    int count = 1;
    int on_node = 1; ///< the ranks that share this one's memory, with itself
    int busy = 0;    ///< the collective calls that this rank is in the middle of

protected:
    ~Transport() = default;
};

} // namespace suri::detail
