#pragma once

#include <suri/grid/field_state.hpp>
#include <suri/grid/grid.hpp>

namespace suri::stencil {

/// One number at location `L` of every cell of a grid. Copies are the same field.
template <Real T, int N, Backend Acc, Location L = Location::cell>
class Field : public detail::Opaque<detail::Shared<detail::FieldState>> {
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
    return Field<T, N, Acc, L>(
        detail::make_field_state(detail::state_of(grid), name, L, sizeof(T), detail::state_of(boundary)));
}

/// A field on cell centres.
template <Real T, Backend Acc, int N>
Field<T, N, Acc> make_field(Grid<Acc, N> const& grid, std::string_view name, Boundary const& boundary = {}) {
    return make_field<T>(grid, name, cell, boundary);
}

/// The field's points along each axis: the grid's cells, and one more across the faces of a walled axis.
template <Real T, int N, Backend Acc, Location L>
Vec<N> extents(Field<T, N, Acc, L> const& field) {
    return detail::with_rank<N>(detail::state_of(field)->points());
}

} // namespace suri::stencil
