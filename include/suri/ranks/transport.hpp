// What Suri needs of a message-passing library. A lone process has no transport.
#pragma once

#include <suri/core/error.hpp>
#include <suri/core/shared.hpp>

namespace suri::detail {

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

    /// Whether transfers can take addresses in this kind of device memory.
    virtual bool reaches(std::string_view memory) const = 0;

    /// The address of its MPI communicator, if it has one.
    virtual void const* native() const { return nullptr; }

    /// Ends all ranks. If several call it, one of them prints its message.
    [[noreturn]] virtual void stop(std::string const& message) = 0;

    int rank = 0;
    int count = 1;
    int on_node = 1; ///< the ranks that share this one's memory, with itself
    int busy = 0;    ///< the collective calls that this rank is in the middle of

protected:
    ~Transport() = default;
};

/// Every collective call begins with a maximum over this many words. The last is zero, except from a rank that has
/// dropped the transport or is ending: that gives `count - rank`, so that no other waits for it.
inline constexpr int ballot_words = 5;

} // namespace suri::detail
