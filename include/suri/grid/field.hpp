#pragma once

#include <suri/grid/storage.hpp>

namespace suri {
namespace detail {

SURI_COLD inline Shared<FieldState> make_field_state(Shared<GridState> const& grid, std::string_view name,
                                                     stencil::Location location, Index element_bytes, Wall wall) {
    if (!__builtin_isfinite(wall.value))
        fail("make_field: \"", name, "\" has the boundary value ", wall.value, "; it must be finite");
    Shared<FieldState> const field(std::in_place, grid, std::string(name), location, element_bytes);
    for (int axis = 0; axis < grid->rank; ++axis) {
        if (grid->axes[axis].periodic || wall.kind == Wall::Kind::none)
            continue;
        if (staggered(location, axis) && grid->axes[axis].cells == 1)
            fail("make_field: the boundary condition of \"", name, "\" needs a face between the ", axis_name(axis),
                 " walls, but that axis has 1 cell; give it at least 2");
        field->walls[axis][0] = field->walls[axis][1] = wall;
    }
    return field;
}

} // namespace detail

namespace stencil {

/// One number at location `L` of every cell of a grid. Copies are the same field.
template <Real T, int N, Backend Acc, Location L = Location::cell>
class Field : public detail::Opaque<detail::Queued<Acc, detail::FieldState>> {
public:
    using Field::Opaque::Opaque;
    using Element = T;
    static constexpr int rank = N;
    static constexpr Location location = L;
};

/// A field of zeros. `boundary` holds on every wall; `name` is for messages.
template <Real T, Backend Acc, int N, Location L>
Field<T, N, Acc, L> make_field(Grid<Acc, N> const& grid, std::string_view name, At<L> /*location*/,
                               Boundary const& boundary = {}) {
    static_assert(static_cast<int>(L) < (1 << N), "the grid has no such axis: face_y needs two axes, and face_z three");
    auto const& [queue, grid_state] = detail::state_of(grid);
    auto const state = detail::make_field_state(grid_state, name, L, sizeof(T), detail::state_of(boundary));
    detail::lay_out(queue, *state);
    return Field<T, N, Acc, L>({queue, state});
}

/// A field on cell centres.
template <Real T, Backend Acc, int N>
Field<T, N, Acc> make_field(Grid<Acc, N> const& grid, std::string_view name, Boundary const& boundary = {}) {
    return make_field<T>(grid, name, cell, boundary);
}

/// The field's points along each axis: the grid's cells, and one more across the faces of a walled axis.
template <Real T, int N, Backend Acc, Location L>
Vec<N> extents(Field<T, N, Acc, L> const& field) {
    return detail::with_rank<N>(detail::state_of(field).state->points());
}

} // namespace stencil
} // namespace suri
