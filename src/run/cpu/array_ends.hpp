// Keeps a CPU's sweep from loading beyond the ends of a caller's array.
#pragma once

#include <suri/analysis/stage_state.hpp>

#include <functional>

namespace suri::detail {

using SweepBox = std::function<void(StageState const&, Box<3> const&)>;

/// Calls `sweep` on parts that make up `box`. A sweep's packs load a little beyond the points that they need, and a
/// caller's array has no padding. So the few parts at an array's ends get a stage that works on a copy.
void sweep_within_arrays(StageState const& stage, Box<3> const& box, Vec<3> const& shift, SweepBox const& sweep);

} // namespace suri::detail
