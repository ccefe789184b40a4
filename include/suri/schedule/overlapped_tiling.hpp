// Plans a GPU's overlapped tiles.
#pragma once

#include <suri/schedule/time_block.hpp>

#include <optional>

namespace suri::detail {

struct OverlappedTiling {
    OverlappedProgram program; ///< without its addresses
    std::vector<FieldState*> fields{};
    std::vector<Margin> needs{}; ///< of each of the plan's fields
    Vec<3> threads{};
    Index shared_bytes = 0;
};

/// Why the plan's stages cannot share a launch, or nothing.
std::string obstacle_to_overlapped_tiling(Plan const& plan);

/// Nothing, if a program has no room for so many calls or rings.
std::optional<OverlappedTiling> plan_overlapped_tiling(Plan const& plan, stencil::Tiles const& tiles);

/// Throws if there is none.
OverlappedTiling plan_fitted_overlapped_tiling(Plan const& plan, stencil::Tiles const& tiles);

/// Shrinks the tile, and then lowers the steps, until they fit the device and the grid.
stencil::Tiles fit_overlapped_tiles(Plan const& plan, stencil::Tiles tiles);

} // namespace suri::detail
