// The public handle of a grid, and the functions that make one.
#pragma once

#include <suri/core/opaque.hpp>
#include <suri/grid/grid_state.hpp>

namespace suri::stencil {

/// A grid has `N` axes, and uses one device for each of its ranks. Copies of a handle refer to the same grid.
/// `Stretched` has a bit for each stretched axis, so that stencils on other grids pay nothing for them.
template <Backend Acc, int N, int Stretched = 0>
    requires(N >= 1 && N <= 3)
class Grid
    : public std::conditional_t<Stretched == 0, detail::Opaque<detail::Shared<detail::GridState>>, Grid<Acc, N, 0>> {
    using Base = std::conditional_t<Stretched == 0, detail::Opaque<detail::Shared<detail::GridState>>, Grid<Acc, N, 0>>;

public:
    explicit Grid(detail::Shared<detail::GridState> const& state) : Base(state) {}
    static constexpr int rank = N;
};

/// This is the type of a grid with these axes.
template <Backend Acc, AnyAxis... Axes>
using GridOf = Grid<Acc, sizeof...(Axes), detail::stretched_among<Axes...>>;

/// Says into how many parts the ranks cut each axis of a grid. Where a number is zero, Suri chooses it for the least
/// halo.
struct Split {
    int x = 0;
    int y = 0;
    int z = 0;
    Ranks ranks = all_ranks();
};

/// Makes a grid with these axes, x first, on `device`.
template <Backend Acc, AnyAxis... Axes>
GridOf<Acc, Axes...> make_grid(Device<Acc> const& device, Split const& split, Axes const&... axes) {
    detail::Shared<detail::QueueOf<Acc>> const queue(std::in_place, device);
    return GridOf<Acc, Axes...>(detail::make_grid_state(
        queue, detail::state_of(split.ranks), Vec<3>(split.x, split.y, split.z), {detail::layout_of(axes)...}));
}

template <Backend Acc, AnyAxis... Axes>
GridOf<Acc, Axes...> make_grid(Device<Acc> const& device, Axes const&... axes) {
    return make_grid(device, Split{}, axes...);
}

/// Makes a grid on the backend's default device.
template <Backend Acc, AnyAxis... Axes>
GridOf<Acc, Axes...> make_grid(Split const& split, Axes const&... axes) {
    return make_grid(Device<Acc>(), split, axes...);
}

template <Backend Acc, AnyAxis... Axes>
GridOf<Acc, Axes...> make_grid(Axes const&... axes) {
    return make_grid(Device<Acc>(), axes...);
}

/// Makes a grid that is split as another code has split it: this rank has the cells in `own`, which may be empty. All
/// ranks call it, and all throw unless their boxes tile the grid, with cuts that cross the entire grid.
template <Backend Acc, AnyAxis... Axes>
GridOf<Acc, Axes...> adopt_grid(Device<Acc> const& device, Ranks const& ranks,
                                std::type_identity_t<Box<sizeof...(Axes)>> const& own, Axes const&... axes) {
    detail::Shared<detail::QueueOf<Acc>> const queue(std::in_place, device);
    auto const cells = detail::on_three_axes(own);
    return GridOf<Acc, Axes...>(
        detail::make_grid_state(queue, detail::state_of(ranks), {}, {detail::layout_of(axes)...}, &cells));
}

template <Backend Acc, AnyAxis... Axes>
GridOf<Acc, Axes...> adopt_grid(Ranks const& ranks, std::type_identity_t<Box<sizeof...(Axes)>> const& own,
                                Axes const&... axes) {
    return adopt_grid(Device<Acc>(), ranks, own, axes...);
}

template <Backend Acc, int N>
Ranks ranks_of(Grid<Acc, N> const& grid) {
    return Ranks(detail::state_of(grid)->ranks);
}

/// Returns the number of ranks along each axis.
template <Backend Acc, int N>
Vec<N> parts(Grid<Acc, N> const& grid) {
    return detail::with_rank<N>(detail::state_of(grid)->partition.parts);
}

/// Returns the queue that all of the grid's work runs on.
template <Backend Acc, int N>
Queue<Acc> queue_of(Grid<Acc, N> const& grid) {
    return detail::queue_of<Acc>(*detail::state_of(grid));
}

template <Backend Acc, int N>
Vec<N> cells(Grid<Acc, N> const& grid) {
    return detail::with_rank<N>(detail::state_of(grid)->cells());
}

/// Returns the width of a cell along each axis. On a stretched axis, it is the narrowest cell's.
template <Backend Acc, int N>
Vec<N, double> spacing(Grid<Acc, N> const& grid) {
    Vec<N, double> widths;
    for (int axis = 0; axis < N; ++axis)
        widths[axis] = detail::state_of(grid)->geometry[axis].narrowest();
    return widths;
}

} // namespace suri::stencil
