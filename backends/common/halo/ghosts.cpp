#include <suri/halo/ghosts.hpp>

namespace suri::detail {

Ghosts ghosts_of(FieldState const& field, Vec<3> const& depth, int buffer) {
    Ghosts ghosts{field.data(buffer), field.type, field.layout.pitches, {}};
    auto const owned = field.owned();
    auto const points = field.points();
    for (int a = 0; a < 3; ++a) {
        auto const& axis = field.grid->axes[a];
        auto const& walls = field.walls[a];
        auto const reach = [&](Wall const& wall) {
            return spans(field.location, a) && (axis.periodic || wall.kind != Wall::Kind::none) ? depth[a] : 0;
        };
        auto const layout = walls[0].formula || walls[1].formula ? field.wall_layout(a) : Layout{};
        auto const values = [&](Shared<Allocation> const& memory) {
            return memory ? static_cast<double*>(memory->data()) + layout.origin : nullptr;
        };
        ghosts.axes[a] = {.lo = -reach(walls[0]),
                          .first = owned.lo[a],
                          .last = owned.hi[a],
                          .hi = points[a] + reach(walls[1]),
                          .cells = axis.cells,
                          .periodic = axis.periodic,
                          .staggered = staggered(field.location, a),
                          .spacing = spacing(axis),
                          .low = {walls[0].kind, walls[0].value},
                          .high = {walls[1].kind, walls[1].value},
                          .low_values = values(field.wall_values[a][0]),
                          .high_values = values(field.wall_values[a][1]),
                          .value_pitches = layout.pitches};
    }
    return ghosts;
}

} // namespace suri::detail
