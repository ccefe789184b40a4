#pragma once

#include <suri/mpi.hpp>

#include <atomic>
#include <vector>

namespace suri::detail::mpi {

/// Implements a transport on a private communicator. Only one thread at a time may use it.
class Channel : public Transport {
public:
    /// All ranks of `given` must construct the channel together.
    explicit Channel(MPI_Comm given);
    ~Channel();

    void send(void const* data, Index bytes, int peer) override;
    void receive(void* data, Index bytes, int peer) override;
    bool poll() override;
    void wait() override;
    void combine(std::uint64_t* words, Index size, Merge merge) override;
    void broadcast(void* data, Index bytes, int from) override;
    bool reaches(std::string_view memory) const override;
    [[noreturn]] void stop(std::string const& message) override;

    /// Ends this rank's use of the channel. The other ranks are told when this rank next makes or destroys a channel,
    /// or exits.
    void leave();

protected:
    MPI_Comm const& communicator() const;

    /// If set, the destructor leaves it to a later call to tell the other ranks. It may run on a thread that must not
    /// call MPI.
    bool defers_free = false;

private:
    /// Describes a transfer in progress. `bytes` is the size that a receive should have, or -1 for a send.
    struct Expected {
        int peer;
        int bytes;
    };

    void check_size(Expected const& expected, MPI_Status const& status);

    /// Starts a collective operation, and waits for it. Stops the job if another thread is doing the same.
    void complete(auto const& start);

    /// Returns whether a rank below `limit` announces within `seconds` that it is stopping the job.
    bool receives_stop_notice(int limit, double seconds) const;

    MPI_Comm communicator_ = MPI_COMM_NULL;
    std::vector<MPI_Request> requests_;
    std::vector<Expected> expected_;
    std::vector<MPI_Status> statuses_;
    std::atomic<bool> in_use_ = false;
};

/// Counts the communicators that this rank uses or has yet to free.
Index communicator_count();

/// Returns the open channel that has the most ranks, or null.
Channel* largest_channel();

/// Leaves every channel, and waits until the other ranks have too. MPI must not be finalised before that.
void leave_all();

/// Prints the message, and ends the job.
[[noreturn]] void abort_job(std::string const& message);

} // namespace suri::detail::mpi
