#include <suri/grid/field_state.hpp>
#include <suri/grid/storage.hpp>

#include <cfloat>
#include <cmath>

namespace suri::detail {

Vec<3> FieldState::points() const {
    auto counts = grid->cells();
    for (int axis = 0; axis < 3; ++axis)
        counts[axis] += counts[axis] > 0 && has_wall_faces(axis) ? 1 : 0;
    return counts;
}

Box<3> FieldState::owned() const {
    Box<3> box{{}, points()};
    for (int axis = 0; axis < 3; ++axis) {
        if (has_wall_faces(axis)) {
            box.lo[axis] += walls[axis][0].kind != Wall::Kind::none ? 1 : 0;
            box.hi[axis] -= walls[axis][1].kind != Wall::Kind::none ? 1 : 0;
        }
    }
    return box;
}

Shared<FieldState> make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                                    Index element_bytes, Wall wall) {
    if (!std::isfinite(wall.value) || (element_bytes == sizeof(float) && std::abs(wall.value) > FLT_MAX))
        fail({"make_field: \"", name, "\" has the boundary value ", wall.value,
              "; it must be finite in the field's type"});
    Shared<FieldState> const field(std::in_place, grid, std::string(name), location, element_bytes);
    for (int axis = 0; axis < grid->rank; ++axis) {
        if (grid->axes[axis].periodic || wall.kind == Wall::Kind::none)
            continue;
        if (staggered(location, axis) && grid->axes[axis].cells == 1)
            fail({"make_field: the boundary condition of \"", name, "\" needs a face between the ", axis_name(axis),
                  " walls, but that axis has 1 cell; give it at least 2"});
        field->walls[axis][0] = field->walls[axis][1] = wall;
    }
    lay_out(*field);
    return field;
}

} // namespace suri::detail
