#include <suri/halo/ghosts.hpp>

namespace suri::detail {

Ghosts ghosts_of(FieldState const& field, Vec<3> const& depth, bool back) {
    Ghosts ghosts{field.data(back), field.element_bytes, field.layout.pitches, {}};
    auto const owned = field.owned();
    auto const points = field.points();
    for (int a = 0; a < 3; ++a) {
        auto const& axis = field.grid->axes[a];
        ghosts.axes[a] = {.lo = -depth[a],
                          .first = owned.lo[a],
                          .last = owned.hi[a],
                          .hi = points[a] + depth[a],
                          .cells = axis.cells,
                          .periodic = axis.periodic,
                          .staggered = staggered(field.location, a),
                          .spacing = spacing(axis),
                          .low = field.walls[a][0],
                          .high = field.walls[a][1]};
    }
    return ghosts;
}

} // namespace suri::detail
