// Temporal blocking on a GPU, by overlapped tiling.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/time_block.hpp>

namespace suri::detail {

/// Loads the kernels of those schedules that fuse. All ranks call it. If any rank fails, it returns false, and the plan
/// fuses no more.
bool load_fused_kernels(Plan const& plan, std::vector<Schedule> const& schedules);

/// Runs `tiles.steps` steps as one time block. Its kernel must be loaded, and each field that is written must have a
/// second buffer.
void run_overlapped(Kernels const& kernels, Plan const& plan, stencil::Tiles const& tiles, bool hide_exchanges);

} // namespace suri::detail
