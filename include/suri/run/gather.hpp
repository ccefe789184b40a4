#pragma once

#include <suri/grid/field.hpp>
#include <suri/run/pass.hpp>

#include <vector>

namespace suri::stencil {

/// Whether this process is the one that `gather` gives the data to, and that should print. A lone process is.
inline bool is_root() {
    return true;
}

/// All of the field's `extents`, x fastest, in host memory.
template <Real T, int N, Backend Acc, Location L>
std::vector<T> gather(Field<T, N, Acc, L> const& field) {
    auto const& [queue, state] = detail::state_of(field);
    if constexpr (L != Location::cell)
        detail::fill_ghosts<T>(queue, *state, {});
    auto const points = state->points();
    std::vector<T> values;
    try {
        values.resize(static_cast<std::size_t>(product(points)));
    } catch (std::bad_alloc const&) {
        detail::fail("gather: the host has no room for the ", product(points), " points of \"", state->label(),
                     "\"; release other memory, or reduce the field with sum, min or max");
    }
    copy(queue, detail::byte_view(values.data(), points, sizeof(T)), detail::byte_view(*state, {{}, points}));
    wait(queue);
    return values;
}

} // namespace suri::stencil
