// Prepares a run. All that can fail happens here, before any value changes.
#pragma once

#include <suri/run/scheduler.hpp>

#include <string>

namespace suri::detail {

/// Gives the plan's fields their storage, and checks that all ranks make this `call` with this plan.
void begin_run(Plan const& plan, std::string const& call);

/// Marks a run as being in progress, during which no halo can grow.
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

/// Returns a line with the value of each scalar that the stage writes, or if `written` is false, of each scalar and
/// number that it reads.
std::string describe_scalars(StageState const& stage, bool written);

} // namespace suri::detail
