// Prepares a run. All that can fail happens here, before any value changes.
#pragma once

#include <suri/run/scheduler.hpp>

#include <string>

namespace suri::detail {

/// Gives the plan's fields their storage, and checks that all ranks make this `call` with this plan.
void begin_run(Plan const& plan, std::string const& call);

/// Counts as a run in progress, during which no halo can grow.
class Running {
public:
    explicit Running(GridState& grid) : grid_(grid) { ++grid_.runs; }
    Running(Running const&) = delete;
    Running& operator=(Running const&) = delete;
    ~Running() { --grid_.runs; }

private:
    GridState& grid_;
};

/// Widens the fields for the scheduler's time blocks, and returns whether all ranks had the memory. If not, the fields
/// are left as single steps need them.
bool provide_for_time_blocks(Plan const& plan, Scheduler const& scheduler);

/// A line for each scalar that the stage writes, or else for each scalar and number that it reads, with the value.
std::string describe_scalars(StageState const& stage, bool written);

} // namespace suri::detail
