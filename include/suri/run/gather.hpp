// Copies a field's points to and from one array on the root.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/run/kernels.hpp>

#include <vector>

namespace suri {
namespace detail {

/// Only the root's `values` and `count` are used.
void gather_points(Kernels const& kernels, FieldPart const& part, void* values);
void scatter_points(FieldPart const& part, void const* values, Index count);

} // namespace detail

namespace stencil {

/// Returns the field's points in `box`, x fastest, in the host memory of the grid's root. Other ranks get an empty
/// vector.
template <FieldElement T, int N, Backend Acc, Location L>
std::vector<T> gather(Field<T, N, Acc, L> const& field, std::type_identity_t<Box<N>> const& box) {
    auto const& state = detail::state_of(field);
    detail::check_box(detail::Pieces{"gather of \"", state->name, "\""}, box.lo, box.hi,
                      detail::with_rank<N>(state->points()));
    std::vector<T> values;
    if (Index const points = product(box.extents()); state->grid->is_root())
        detail::within_memory(
            detail::Pieces{"a gather of ", points, " points of \"", state->name, "\"; gather a smaller box"},
            [&] { values.resize(static_cast<std::size_t>(points)); });
    detail::gather_points(detail::kernels_of<Acc>(), detail::state_of(within(field, box)), values.data());
    return values;
}

/// Gathers all of the handle's region.
template <FieldElement T, int N, Backend Acc, Location L>
std::vector<T> gather(Field<T, N, Acc, L> const& field) {
    auto const& [lo, hi] = detail::state_of(field).region;
    return gather(field, {detail::with_rank<N>(lo), detail::with_rank<N>(hi)});
}

/// Inverts `gather`: sets the field's region from the root's `values`, x fastest. Wall faces that a boundary condition
/// sets keep to that condition.
template <FieldElement T, int N, Backend Acc, Location L>
void scatter(Field<T, N, Acc, L> const& field, std::type_identity_t<std::vector<T>> const& values) {
    detail::scatter_points(detail::state_of(field), values.data(), static_cast<Index>(values.size()));
}

} // namespace stencil
} // namespace suri
