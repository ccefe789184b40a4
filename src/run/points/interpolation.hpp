// Which points a source or a receiver is tied to.
#pragma once

#include <suri/run/points.hpp>

namespace suri::detail {

struct Interpolation {
    std::vector<InterpolationWeight> taps; ///< site by site
    std::vector<double> constants;         ///< what the walls add at each site
};

/// Linear along each axis. Between a wall and the outermost point, it takes the ghost beyond the wall, and so obeys the
/// wall's condition: that ghost is a multiple of a point, plus a constant. If the condition has a formula, a source's
/// tap is that point too, but a receiver's is the ghost itself. Throws if a position lies outside the grid.
Interpolation interpolate(PointSet const& points, bool injects);

} // namespace suri::detail
