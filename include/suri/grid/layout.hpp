// How a field's points are laid out in memory.
#pragma once

#include <suri/grid/grid_state.hpp>
#include <suri/grid/location.hpp>

namespace suri::detail {

/// Says where a field's points lie in its storage, in elements. If a rank holds the cells from `lo` below `hi`, each
/// axis that the field spans stores the indices from `lo - halo` below `hi + halo + top`. Unless the layout follows a
/// pattern, each row begins at an aligned index and address, and its low ghosts lie at the end of the row before. In
/// Suri's own memory, a full pack can be read from any of these points.
struct Layout {
    Vec<3> halo;
    Vec<3> pitches;
    Index origin = 0; ///< Point (0, 0, 0) would lie at this offset.
    Index size = 0;   ///< This may be `overflow`.
    Vec<3> top = Vec<3>::all(1);
    bool follows_pattern = false; ///< The halo of such a layout cannot grow.

    Box<3> window{}; ///< A field in a box stores no point beyond this.

    bool operator==(Layout const&) const = default;
};

Layout make_layout(GridState const& grid, Box<3> const& cells, Vec<3> const& halo, stencil::Location location,
                   Index element_bytes);

/// Returns pitches that are zero along the axes that `location` lacks, so that any point of the grid finds its element.
Vec<3> spread_pitches(Layout const& layout, stencil::Location location);

/// Returns how many points the grid has at `location` along each axis.
Vec<3> points_at(GridState const& grid, stencil::Location location);

/// Returns the coordinate of point `i` along `axis`.
SURI_ALWAYS_INLINE inline double coordinate(GridState const& grid, stencil::Location location, int axis, Index i) {
    return grid.geometry[axis].coordinate(i, staggered(location, axis));
}

} // namespace suri::detail
