// Plans temporal blocking on a GPU by overlapped tiling, in which each block computes a halo around its tile
// redundantly.
#pragma once

#include <suri/schedule/time_block.hpp>

#include <optional>

namespace suri::detail {

struct OverlappedTiling {
    OverlappedProgram program; ///< The executor fills in the addresses.
    std::vector<FieldState*> fields{};
    std::vector<HaloWidths> needs{}; ///< This is the halo that is read of each of the plan's fields.
    Vec<3> threads{};
    Index shared_bytes = 0;
};

/// Says why the plan's stages cannot share a launch. The text is empty if they can.
std::string obstacle_to_overlapped_tiling(Plan const& plan);

/// Returns nothing if the steps need more calls or rings than a program can hold.
std::optional<OverlappedTiling> plan_overlapped_tiling(Plan const& plan, stencil::Tiles const& tiles);

/// Does the same for tiles that have been fitted, and so throws where the function above returns nothing.
OverlappedTiling plan_fitted_overlapped_tiling(Plan const& plan, stencil::Tiles const& tiles);

/// Shrinks the tile, and then lowers the steps, until they fit the device and the grid.
stencil::Tiles fit_overlapped_tiles(Plan const& plan, stencil::Tiles tiles);

} // namespace suri::detail
