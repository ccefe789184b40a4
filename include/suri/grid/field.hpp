// The public handle of a field, and the functions that make one or choose a region of it.
#pragma once

#include <suri/grid/field_state.hpp>
#include <suri/grid/grid.hpp>

#include <array>

namespace suri::stencil {

/// A field holds one number at location `L` of every cell of a grid. Copies of a handle refer to the same field. A
/// handle also has a region, which limits writes, reductions and `gather`. The region is all points unless `within` or
/// `inner` made the handle.
///
/// `Form` tells stencils which axes are stretched, and whether the field exists only in a box. Functions that need not
/// know that take the handle without it.
template <FieldElement T, int N, Backend Acc, Location L = Location::cell, int Form = 0>
class Field : public std::conditional_t<Form == 0, detail::Opaque<detail::FieldPart>, Field<T, N, Acc, L, 0>> {
    using Base = std::conditional_t<Form == 0, detail::Opaque<detail::FieldPart>, Field<T, N, Acc, L, 0>>;

public:
    /// Makes a handle that can only be assigned to, as in a loop that fills an array of fields.
    Field() : Base(detail::FieldPart{}) {}
    explicit Field(detail::FieldPart const& part) : Base(part) {}

    using Element = T;
    static constexpr int rank = N;
    static constexpr Location location = L;
};

/// Makes a field of zeros. `boundary` holds on every wall, and `name` appears in messages.
template <FieldElement T, Backend Acc, int N, int Stretched, Location L>
auto make_field(Grid<Acc, N, Stretched> const& grid, std::string_view name, At<L> /*location*/,
                Boundary const& boundary = {}) {
    constexpr Location location = detail::on_axes<N, L>();
    return Field<T, N, Acc, location, Stretched>(
        detail::make_field_state(detail::state_of(grid), name, location, detail::element_type<T>, boundary));
}

/// Makes a field with a condition for each side, as in `{.x = neumann(0), .y_low = dirichlet(1)}`.
template <FieldElement T, Backend Acc, int N, int Stretched, Location L>
auto make_field(Grid<Acc, N, Stretched> const& grid, std::string_view name, At<L> /*location*/, Walls const& walls) {
    constexpr Location location = detail::on_axes<N, L>();
    return Field<T, N, Acc, location, Stretched>(
        detail::make_field_state(detail::state_of(grid), name, location, detail::element_type<T>, walls));
}

/// Makes a field on cell centres.
template <FieldElement T, Backend Acc, int N, int Stretched>
Field<T, N, Acc, Location::cell, Stretched> make_field(Grid<Acc, N, Stretched> const& grid, std::string_view name,
                                                       Boundary const& boundary = {}) {
    return make_field<T>(grid, name, cell, boundary);
}

template <FieldElement T, Backend Acc, int N, int Stretched>
Field<T, N, Acc, Location::cell, Stretched> make_field(Grid<Acc, N, Stretched> const& grid, std::string_view name,
                                                       Walls const& walls) {
    return make_field<T>(grid, name, cell, walls);
}

/// Makes a field that exists only in a box of the points at `location`, and is zero elsewhere. It has no boundary
/// conditions.
template <FieldElement T, Backend Acc, int N, int Stretched, Location L>
auto make_box_field(Grid<Acc, N, Stretched> const& grid, std::string_view name, At<L> /*location*/,
                    std::type_identity_t<Box<N>> const& box) {
    constexpr Location location = detail::on_axes<N, L>();
    static_assert(detail::spans_all(location), "a profile or a slab cannot be cut to a box; make it with make_field");
    constexpr int form = Stretched | detail::boxed_form;
    return Field<T, N, Acc, location, form>(detail::make_field_state(
        detail::state_of(grid), name, location, detail::element_type<T>, detail::on_three_axes(box)));
}

template <FieldElement T, Backend Acc, int N, int Stretched>
auto make_box_field(Grid<Acc, N, Stretched> const& grid, std::string_view name,
                    std::type_identity_t<Box<N>> const& box) {
    return make_box_field<T>(grid, name, cell, box);
}

/// Makes a `std::array` of fields that are named `name[0]`, `name[1]` and so on. The other arguments are those of
/// `make_field`.
template <FieldElement T, std::size_t Count, Backend Acc, int N, int Stretched, class... Args>
auto make_fields(Grid<Acc, N, Stretched> const& grid, std::string_view name, Args const&... args) {
    std::array<decltype(make_field<T>(grid, name, args...)), Count> fields;
    for (Index nth = 0; auto& field : fields)
        field = make_field<T>(grid, detail::join(detail::Pieces{name, "[", nth++, "]"}), args...);
    return fields;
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

/// Returns the coordinates of the region's points along one axis.
template <FieldElement T, int N, Backend Acc, Location L>
std::vector<double> coordinates(Field<T, N, Acc, L> const& field, int axis) {
    return detail::coordinates_along(detail::state_of(field), axis);
}

/// Returns the same field, with `box` as its region.
template <FieldElement T, int N, Backend Acc, Location L, int Form>
Field<T, N, Acc, L, Form> within(Field<T, N, Acc, L, Form> const& field, std::type_identity_t<Box<N>> const& box) {
    return Field<T, N, Acc, L, Form>(detail::part_of(detail::state_of(field), detail::on_three_axes(box)));
}

/// Returns the same field, without this many layers at both ends of each axis of its region.
template <FieldElement T, int N, Backend Acc, Location L, int Form>
Field<T, N, Acc, L, Form> inner(Field<T, N, Acc, L, Form> const& field,
                                std::type_identity_t<Vec<N>> const& layers = Vec<N>::all(1)) {
    return Field<T, N, Acc, L, Form>(detail::inner_part(detail::state_of(field), detail::with_rank<3>(layers, 0)));
}

template <FieldElement T, int N, Backend Acc, Location L, int Form>
Field<T, N, Acc, L, Form> inner(Field<T, N, Acc, L, Form> const& field, Integer auto layers) {
    return inner(field, Vec<N>::all(layers));
}

} // namespace suri::stencil
