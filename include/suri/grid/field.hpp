// The public handle of a field, and the functions that make one or choose a region of it.
#pragma once

#include <suri/grid/field_state.hpp>
#include <suri/grid/grid.hpp>

namespace suri::stencil {

/// A field holds one number at location `L` of every cell of a grid. Copies of a handle refer to the same field. A
/// handle also has a region, which limits writes, reductions and `gather`. The region is all points unless `within` or
/// `inner` made the handle.
template <FieldElement T, int N, Backend Acc, Location L = Location::cell>
class Field : public detail::Opaque<detail::FieldPart> {
public:
    using Field::Opaque::Opaque;
    using Element = T;
    static constexpr int rank = N;
    static constexpr Location location = L;
};

/// Makes a field of zeros. `boundary` holds on every wall, and `name` appears in messages.
template <FieldElement T, Backend Acc, int N, Location L>
auto make_field(Grid<Acc, N> const& grid, std::string_view name, At<L> /*location*/, Boundary const& boundary = {}) {
    constexpr Location location = detail::on_axes<N, L>();
    return Field<T, N, Acc, location>(
        detail::make_field_state(detail::state_of(grid), name, location, detail::element_type<T>, boundary));
}

/// Makes a field with a condition for each side, as in `{.x = neumann(0), .y_low = dirichlet(1)}`.
template <FieldElement T, Backend Acc, int N, Location L>
auto make_field(Grid<Acc, N> const& grid, std::string_view name, At<L> /*location*/, Walls const& walls) {
    constexpr Location location = detail::on_axes<N, L>();
    return Field<T, N, Acc, location>(
        detail::make_field_state(detail::state_of(grid), name, location, detail::element_type<T>, walls));
}

/// Makes a field on cell centres.
template <FieldElement T, Backend Acc, int N>
Field<T, N, Acc> make_field(Grid<Acc, N> const& grid, std::string_view name, Boundary const& boundary = {}) {
    return make_field<T>(grid, name, cell, boundary);
}

template <FieldElement T, Backend Acc, int N>
Field<T, N, Acc> make_field(Grid<Acc, N> const& grid, std::string_view name, Walls const& walls) {
    return make_field<T>(grid, name, cell, walls);
}

/// Returns the number of points of the handle's region along each axis. A field has as many points as the grid has
/// cells. It has one more across the faces of a walled axis, and only one along an axis that a profile lacks.
template <FieldElement T, int N, Backend Acc, Location L>
Vec<N> extents(Field<T, N, Acc, L> const& field) {
    return detail::with_rank<N>(detail::state_of(field).region.extents());
}

/// Returns the points of the handle's region that this rank holds, in global indices. Views begin at this box's `lo`.
template <FieldElement T, int N, Backend Acc, Location L>
Box<N> local_box(Field<T, N, Acc, L> const& field) {
    auto const& state = detail::state_of(field);
    auto const box = intersection(state.region, state->held());
    return box.empty() ? Box<N>{} : Box<N>{detail::with_rank<N>(box.lo), detail::with_rank<N>(box.hi)};
}

/// Returns the same field, with `box` as its region.
template <FieldElement T, int N, Backend Acc, Location L>
Field<T, N, Acc, L> within(Field<T, N, Acc, L> const& field, std::type_identity_t<Box<N>> const& box) {
    return Field<T, N, Acc, L>(detail::part_of(detail::state_of(field), detail::on_three_axes(box)));
}

/// Returns the same field, without this many layers at both ends of each axis of its region.
template <FieldElement T, int N, Backend Acc, Location L>
Field<T, N, Acc, L> inner(Field<T, N, Acc, L> const& field,
                          std::type_identity_t<Vec<N>> const& layers = Vec<N>::all(1)) {
    return Field<T, N, Acc, L>(detail::inner_part(detail::state_of(field), detail::with_rank<3>(layers, 0)));
}

template <FieldElement T, int N, Backend Acc, Location L>
Field<T, N, Acc, L> inner(Field<T, N, Acc, L> const& field, Integer auto layers) {
    return inner(field, Vec<N>::all(layers));
}

} // namespace suri::stencil
