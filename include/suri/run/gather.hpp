#pragma once

#include <suri/grid/field.hpp>
#include <suri/memory/copy.hpp>
#include <suri/run/pass.hpp>

#include <vector>

namespace suri::stencil {

/// Whether this process is the one that `gather` gives the data to, and that should print. A lone process is.
inline bool is_root() {
    return true;
}

/// The field's points in `box`, x fastest, in host memory.
template <FieldElement T, int N, Backend Acc, Location L>
std::vector<T> gather(Field<T, N, Acc, L> const& field, std::type_identity_t<Box<N>> const& box) {
    auto const& state = detail::state_of(field);
    detail::check_box(detail::Pieces{"gather of \"", state->name, "\""}, box.lo, box.hi,
                      detail::with_rank<N>(state->points()));
    if constexpr ((detail::bits_of(L) & 7) != 0)
        detail::fill_ghosts(detail::kernels_of<Acc>(), *state);

    std::vector<T> values;
    try {
        values.resize(static_cast<std::size_t>(product(box.extents())));
    } catch (std::bad_alloc const&) {
        detail::fail(detail::Pieces{"gather of \"", state->name, "\": the host has no room for ",
                                    product(box.extents()), " points; gather a smaller box"});
    }
    auto const& queue = detail::queue_of<Acc>(*state->grid);
    copy(queue, values,
         subview(state->template view<T>(), {detail::with_rank<3>(box.lo, 0), detail::with_rank<3>(box.hi, 1)}));
    wait(queue);
    return values;
}

/// All of its region.
template <FieldElement T, int N, Backend Acc, Location L>
std::vector<T> gather(Field<T, N, Acc, L> const& field) {
    auto const& [lo, hi] = detail::state_of(field).region;
    return gather(field, {detail::with_rank<N>(lo), detail::with_rank<N>(hi)});
}

/// The inverse of `gather`: sets the field's region from `values`, x fastest. Wall faces that a boundary condition
/// sets keep to that condition.
template <FieldElement T, int N, Backend Acc, Location L>
void scatter(Field<T, N, Acc, L> const& field, std::type_identity_t<std::vector<T>> const& values) {
    auto const& state = detail::state_of(field);
    if (auto const given = static_cast<Index>(values.size()); given != product(extents(field)))
        detail::fail(detail::Pieces{"scatter to \"", state->name, "\": ", given, " values for extents ", extents(field),
                                    ", which hold ", product(extents(field)), "; give one for each point, x fastest"});
    auto const& queue = detail::queue_of<Acc>(*state->grid);
    state->filled = false;
    copy(queue, subview(state->template view<T>(), state.region), values);
    wait(queue);
}

} // namespace suri::stencil
