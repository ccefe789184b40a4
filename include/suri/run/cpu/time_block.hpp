// Temporal blocking on a CPU, by time skewing.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/time_block.hpp>

namespace suri::detail {

/// Runs the schedule's steps as one time block. The fields must already have the block's halo.
void run_time_block(Kernels const& kernels, Plan const& plan, Schedule const& schedule, bool hide_exchanges);

} // namespace suri::detail
