// Works out which points a source or a receiver is tied to.
#pragma once

#include <suri/run/points.hpp>

namespace suri::detail {

struct Interpolation {
    std::vector<InterpolationWeight> weights; ///< These are in the order of their sites.
    std::vector<double> constants;            ///< The walls add these constants at each site.
};

/// Interpolates linearly along each axis. Between a wall and the outermost point, it uses the ghost beyond the wall,
/// and so obeys the wall's condition: that ghost is a multiple of its anchor, plus a constant. If the condition has a
/// formula, a source's weight still goes to the anchor, but a receiver reads the ghost itself. Throws if a position
/// lies outside the grid.
Interpolation interpolate(PointSet const& points, bool injects);

} // namespace suri::detail
