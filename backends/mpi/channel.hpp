#pragma once

#include <suri/mpi.hpp>

#include <atomic>
#include <vector>

namespace suri::detail::mpi {

/// A transport on a communicator of its own, for one thread at a time.
class Channel : public Transport {
public:
    /// All ranks of `given` make it together.
    explicit Channel(MPI_Comm given);
    Channel(Channel const&) = delete;
    Channel& operator=(Channel const&) = delete;
    ~Channel();

    void send(void const* data, Index bytes, int peer) override;
    void receive(void* data, Index bytes, int peer) override;
    bool poll() override;
    void wait() override;
    void combine(std::uint64_t* words, Index size, Merge merge) override;
    void broadcast(void* data, Index bytes, int from) override;
    bool reaches(std::string_view memory) const override;
    [[noreturn]] void stop(std::string const& message) override;

    /// Makes no more calls. The others learn that when this rank next makes or drops a channel, or ends.
    void leave();

protected:
    MPI_Comm const& communicator() const;

    /// Whether its destructor leaves telling them to a later call, since it may run on a thread that must not call MPI.
    bool leaves_later = false;

private:
    /// A transfer that has been started, and the bytes that it should bring, or -1 for a send.
    struct Expected {
        int peer;
        int bytes;
    };

    void check_size(Expected const& expected, MPI_Status const& status);

    /// Starts a collective operation, and waits for it. Stops the job if another thread is doing the same.
    void complete(auto const& start);

    /// Whether a rank below `limit` says within that time that it is stopping the job.
    bool hears_of_stop(int limit, double seconds) const;

    MPI_Comm communicator_ = MPI_COMM_NULL;
    std::vector<MPI_Request> requests_;
    std::vector<Expected> expected_;
    std::vector<MPI_Status> statuses_;
    std::atomic<bool> in_use_ = false;
};

/// The communicators that this rank has, or has yet to free.
Index communicator_count();

/// The open channel of the most ranks, or null.
Channel* widest_channel();

/// Leaves every channel, and waits until all their ranks have. MPI must not end before.
void leave_all();

/// Prints the message, and ends the job.
[[noreturn]] void abort_job(std::string const& message);

} // namespace suri::detail::mpi
