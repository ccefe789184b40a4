#pragma once

#include <suri/mpi.hpp>

#include <vector>

namespace suri::detail::mpi {

class MpiTransport final : public Transport {
public:
    explicit MpiTransport(MPI_Comm given);
    MpiTransport(MpiTransport const&) = delete;
    MpiTransport& operator=(MpiTransport const&) = delete;
    ~MpiTransport();

    void send(void const* data, Index bytes, int peer) override;
    void receive(void* data, Index bytes, int peer) override;
    bool poll() override;
    void wait() override;
    void combine(std::uint64_t* words, Index size, Merge merge) override;
    void broadcast(void* data, Index bytes, int from) override;
    bool reaches(std::string_view memory) const override;
    void const* native() const override { return static_cast<void const*>(&communicator_); }
    [[noreturn]] void stop(std::string const& message) override;

    /// Tells the others that this rank will make no more calls, and returns at once.
    void leave();

private:
    MPI_Comm communicator() const;

    /// Whether a rank below `limit` says within that time that it is stopping the job.
    bool hears_of_stop(int limit, double seconds) const;

    MPI_Comm communicator_ = MPI_COMM_NULL;
    std::vector<MPI_Request> requests_;
};

/// The open transport of the most ranks, or null.
MpiTransport* widest_transport();

/// Leaves every transport, and waits until all their ranks have. MPI must not end before.
void leave_all();

/// Prints the message, and ends the job.
[[noreturn]] void abort_job(std::string const& message);

/// Lowers this rank's threads to its share of the cores that it may use, and returns the ranks on its node.
int share_cores(MPI_Comm communicator);

} // namespace suri::detail::mpi
