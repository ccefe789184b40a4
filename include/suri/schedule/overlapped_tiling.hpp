// Decides whether a GPU can fuse a plan's steps, and fits the tiles to the device.
#pragma once

#include <suri/schedule/time_block.hpp>

namespace suri::detail {

/// A GPU's pass has at most this many calls of stencils, sources and receivers.
inline constexpr int most_calls_in_pass = 32;

/// Says why the plan's stages cannot share a launch. The text is empty if they can.
std::string obstacle_to_overlapped_tiling(Plan const& plan);

/// The plan must have no obstacle to overlapped tiling.
PassGenerator& pass_generator_of(Plan const& plan);

/// Plans a pass for the grid's own device.
OverlappedTiling plan_overlapped_tiling(Plan const& plan, stencil::Tiles const& tiles);

/// Returns tiles that are no larger than the grid with its wall faces.
stencil::Tiles clipped_to_grid(GridState const& grid, stencil::Tiles const& tiles);

/// Shrinks the tile, and then lowers the steps, until they fit the grid, and a block with this much shared memory.
stencil::Tiles fit_overlapped_tiles(Plan const& plan, stencil::Tiles tiles, GpuDescription const& gpu,
                                    Index shared_bytes);

/// Lists the addresses of the scalars that the plan sets.
std::vector<double*> changing_scalars(Plan const& plan);

} // namespace suri::detail
