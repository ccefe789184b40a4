// Temporal blocking on a GPU, by overlapped tiling.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/time_block.hpp>

namespace suri::detail {

/// Runs `tiles.steps` steps as one time block. Each field that is written must have a second buffer.
void run_overlapped(Kernels const& kernels, Plan const& plan, stencil::Tiles const& tiles, bool hide_exchanges);

} // namespace suri::detail
