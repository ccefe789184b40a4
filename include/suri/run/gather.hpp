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
template <Real T, int N, Backend Acc, Location L>
std::vector<T> gather(Field<T, N, Acc, L> const& field, std::type_identity_t<Box<N>> const& box) {
    auto const& state = detail::state_of(field);
    detail::check_box(detail::Pieces{"gather of \"", state->name, "\""}, box.lo, box.hi, extents(field));
    if constexpr (L != Location::cell)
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

/// All of the field's `extents`.
template <Real T, int N, Backend Acc, Location L>
std::vector<T> gather(Field<T, N, Acc, L> const& field) {
    return gather(field, {{}, extents(field)});
}

} // namespace suri::stencil
