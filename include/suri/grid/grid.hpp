#pragma once

#include <suri/core/opaque.hpp>
#include <suri/grid/axis.hpp>
#include <suri/runtime/queue.hpp>

namespace suri {
namespace detail {

/// Everything below the public handles has three axes; those beyond `rank` have one cell and no halo.
struct GridState {
    int rank;
    stencil::Axis axes[3];
    Index row_alignment;
    /// The halo that its fields have when a step runs. All share it, so a sweep keeps one set of pitches in registers.
    Vec<3> halo;

    Vec<3> cells() const { return {axes[0].cells, axes[1].cells, axes[2].cells}; }
};

/// The state behind a grid, field, stage or step, and the queue that works on it.
template <Backend Acc, class State>
struct Queued {
    Queue<Acc> queue;
    Shared<State> state;
};

SURI_COLD inline Shared<GridState> make_grid_state(int rank, stencil::Axis const* axes, Index row_alignment) {
    GridState grid{rank, {{.cells = 1}, {.cells = 1}, {.cells = 1}}, row_alignment, {}};
    for (int axis = 0; axis < rank; ++axis) {
        check_axis(axis, axes[axis]);
        grid.axes[axis] = axes[axis];
        grid.halo[axis] = 1;
    }
    // The margin keeps every sum of a position and a halo in range.
    if (saturating_product(max(grid.cells(), Vec<3>::all(1))) > overflow / 64)
        fail("make_grid: ", grid.cells(), " cells overflow 64-bit offsets; use fewer cells");
    return Shared<GridState>(std::in_place, grid);
}

} // namespace detail

namespace stencil {

/// A uniform grid of `N` axes on one device. Copies are the same grid.
template <Backend Acc, int N>
    requires(N >= 1 && N <= 3)
class Grid : public detail::Opaque<detail::Queued<Acc, detail::GridState>> {
public:
    using Grid::Opaque::Opaque;
    static constexpr int rank = N;
};

/// A grid with these axes, x first, on `device`.
template <Backend Acc, std::same_as<Axis>... Axes>
Grid<Acc, sizeof...(Axes)> make_grid(Device<Acc> const& device, Axes const&... axes) {
    Axis const all[] = {axes...};
    auto const state = detail::make_grid_state(sizeof...(Axes), all, properties(device).row_alignment);
    return Grid<Acc, sizeof...(Axes)>({make_queue(device), state});
}

/// A grid on the backend's first device.
template <Backend Acc, std::same_as<Axis>... Axes>
Grid<Acc, sizeof...(Axes)> make_grid(Axes const&... axes) {
    return make_grid(Device<Acc>(), axes...);
}

template <Backend Acc, int N>
Vec<N> cells(Grid<Acc, N> const& grid) {
    return detail::with_rank<N>(detail::state_of(grid).state->cells());
}

/// The width of a cell along each axis.
template <Backend Acc, int N>
Vec<N, double> spacing(Grid<Acc, N> const& grid) {
    Vec<N, double> widths;
    for (int axis = 0; axis < N; ++axis)
        widths[axis] = detail::spacing(detail::state_of(grid).state->axes[axis]);
    return widths;
}

} // namespace stencil
} // namespace suri
