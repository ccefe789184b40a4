// Each grid has its own channel, so that threads can work on different grids at once. While a single thread makes all
// calls, the ballots that begin collective calls pass through a control channel that all grids share. Ranks that arrive
// at different grids then find that out, instead of waiting for each other for ever.
#pragma once

#include "channel.hpp"
#include "threads.hpp"

#include <map>

namespace suri::detail::mpi {

struct ControlChannel;

class MpiTransport final : public Channel {
public:
    /// Makes the transport of a group of ranks.
    explicit MpiTransport(MPI_Comm given);
    /// Makes the transport of a grid.
    MpiTransport(MpiTransport const& parent, std::string const& its_label);

    void wait() override;
    Transport& vote(std::uint64_t* ballot) override;
    Shared<Transport> for_grid(std::string const& description) override;
    void expect_gpu() override;
    void const* native() const override;
    void lock() override { MpiLock::lock(); }
    void unlock() override { MpiLock::unlock(); }
    [[noreturn]] void stop(std::string const& message) override;

private:
    /// Returns how many older threads have made a grid with this description.
    std::uint64_t thread_order(std::string const& description);

    Shared<ControlChannel> control_;
    Index grids_ = 0;
    std::map<std::string, std::vector<long>> threads_by_grid_;
};

/// Limits this rank's threads to its share of the cores that it may use. Returns the number of ranks on its node.
int share_cores(MPI_Comm communicator);

} // namespace suri::detail::mpi
