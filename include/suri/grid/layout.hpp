#pragma once

#include <suri/grid/grid_state.hpp>
#include <suri/grid/location.hpp>

namespace suri::detail {

/// Where a field's points lie in its storage, in elements. Every axis that it spans has room for the indices from
/// `lo - halo` below `hi + halo + top` of the cells that it holds. Unless it follows a pattern, each row begins at an
/// aligned index and address, and its low ghosts end the row before. In Suri's own memory, a whole pack can be read
/// from any of these points.
struct Layout {
    Vec<3> halo;
    Vec<3> pitches;
    Index origin = 0; ///< where point (0, 0, 0) would lie
    Index size = 0;   ///< may be `overflow`
    Vec<3> top = Vec<3>::all(1);
    bool follows_pattern = false; ///< so that its halo cannot grow

    bool operator==(Layout const&) const = default;
};

Layout make_layout(GridState const& grid, Box<3> const& cells, Vec<3> const& halo, stencil::Location location,
                   Index element_bytes);

/// The pitches that let a point of the whole grid find its element: zero along the axes that `location` lacks.
Vec<3> spread_pitches(Layout const& layout, stencil::Location location);

/// How many points the grid has at `location`.
Vec<3> points_at(GridState const& grid, stencil::Location location);

/// The coordinate of point `i` along `axis`.
SURI_ALWAYS_INLINE inline double coordinate(GridState const& grid, stencil::Location location, int axis, Index i) {
    return grid.geometry[axis].coordinate(i, staggered(location, axis));
}

} // namespace suri::detail
