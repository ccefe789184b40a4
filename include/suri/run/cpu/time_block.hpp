// Temporal blocking on a CPU, by time skewing.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/time_block.hpp>

namespace suri::detail {

/// Runs `tiles.steps` steps in one pass. The fields must have the batch's halo.
void run_time_block(Kernels const& kernels, Plan const& plan, stencil::Tiles const& tiles, bool hide_exchanges);

} // namespace suri::detail
