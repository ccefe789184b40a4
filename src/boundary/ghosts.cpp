// Describes the ghosts of a field from its boundary conditions and this rank's storage.
#include <suri/boundary/ghosts.hpp>

namespace suri::detail {

GhostAxis global_axis(FieldState const& field, int axis) {
    auto const& along = field.grid->axes[axis];
    auto const& walls = field.walls[axis];
    auto const owned = field.owned();
    return {.lo = field.all_points().lo[axis],
            .first = owned.lo[axis],
            .last = owned.hi[axis],
            .hi = field.all_points().hi[axis],
            .cells = along.cells,
            .periodic = along.periodic,
            .staggered = staggered(field.location, axis),
            .spacing = field.grid->geometry[axis].spacing,
            .low = {walls[0].kind, walls[0].points, walls[0].value},
            .high = {walls[1].kind, walls[1].points, walls[1].value},
            .low_values = nullptr,
            .high_values = nullptr,
            .value_pitches = {},
            .weights = field.wall_weights[axis] ? field.wall_weights[axis]->rows.data() : nullptr};
}

Ghosts ghosts_of(FieldState const& field, HaloWidths const& depth, int buffer) {
    Ghosts ghosts{field.data(buffer), field.type, field.layout.pitches, {}};
    auto const stored = field.stored();
    for (int a = 0; a < 3 && !stored.empty(); ++a) {
        auto& along = ghosts.axes[a] = global_axis(field, a);
        auto const depth_at = [&](Wall const& wall, Vec<3> const& side) {
            return spans(field.location, a) && (along.periodic || wall.kind != Wall::Kind::none) ? side[a] : 0;
        };
        along.lo -= depth_at(along.low, depth.below);
        along.hi += depth_at(along.high, depth.above);
        if (field.grid->is_split(a) && spans_all(field.location)) {
            along.lo = along.periodic ? stored.lo[a] : greater(along.lo, stored.lo[a]);
            along.hi = along.periodic ? stored.hi[a] : lesser(along.hi, stored.hi[a]);
            along.first = along.periodic ? along.lo : greater(along.first, along.lo);
            along.last = along.periodic ? along.hi : lesser(along.last, along.hi);
        }
        if (auto const& weights = field.wall_weights[a]; weights && weights->on_device)
            along.weights = static_cast<double const*>(weights->on_device->data());
        if (field.walls[a][0].formula || field.walls[a][1].formula) {
            auto const layout = field.wall_layout(a);
            auto const values = [&](Shared<Allocation> const& memory) {
                return memory ? static_cast<double*>(memory->data()) + layout.origin : nullptr;
            };
            along.low_values = values(field.wall_values[a][0]);
            along.high_values = values(field.wall_values[a][1]);
            along.value_pitches = layout.pitches;
        }
    }
    return ghosts;
}

} // namespace suri::detail
