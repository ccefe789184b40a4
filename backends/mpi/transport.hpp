// Each grid has a channel of its own, so that threads can work on different grids at once. As long as one thread makes
// all calls, their ballots pass through a channel that all share: ranks that come to different grids then learn that,
// where they would otherwise wait for each other for ever.
#pragma once

#include "channel.hpp"

#include <map>

namespace suri::detail::mpi {

struct Lobby;

class MpiTransport final : public Channel {
public:
    /// A group's.
    explicit MpiTransport(MPI_Comm given);
    /// A grid's.
    MpiTransport(MpiTransport const& parent, std::string const& its_label);

    void wait() override;
    Transport& vote(std::uint64_t* ballot) override;
    Shared<Transport> for_grid(std::string const& description) override;
    void const* native() const override;
    void lock() override;
    void unlock() override;
    [[noreturn]] void stop(std::string const& message) override;

private:
    /// The calling thread's place, by age, among those that have made a grid with this description.
    std::uint64_t seniority(std::string const& description);

    Shared<Lobby> lobby_;
    Index grids_ = 0;
    std::map<std::string, std::vector<long>> makers_;
};

/// Lowers this rank's threads to its share of the cores that it may use, and returns the ranks on its node.
int share_cores(MPI_Comm communicator);

} // namespace suri::detail::mpi
