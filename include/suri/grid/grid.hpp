#pragma once

#include <suri/core/opaque.hpp>
#include <suri/grid/grid_state.hpp>

namespace suri::stencil {

/// A uniform grid of `N` axes, with one device for each of its ranks. Copies are the same grid.
template <Backend Acc, int N>
    requires(N >= 1 && N <= 3)
class Grid : public detail::Opaque<detail::Shared<detail::GridState>> {
public:
    using Grid::Opaque::Opaque;
    static constexpr int rank = N;
};

/// How ranks share a grid: the parts along each axis. Suri chooses those that are zero, for the least halo.
struct Split {
    int x = 0;
    int y = 0;
    int z = 0;
    Ranks ranks = all_ranks();
};

/// A grid with these axes, x first, on `device`.
template <Backend Acc, std::same_as<Axis>... Axes>
Grid<Acc, sizeof...(Axes)> make_grid(Device<Acc> const& device, Split const& split, Axes const&... axes) {
    detail::Shared<detail::QueueOf<Acc>> const queue(std::in_place, device);
    return Grid<Acc, sizeof...(Axes)>(
        detail::make_grid_state(queue, detail::state_of(split.ranks), Vec<3>(split.x, split.y, split.z), {axes...}));
}

template <Backend Acc, std::same_as<Axis>... Axes>
Grid<Acc, sizeof...(Axes)> make_grid(Device<Acc> const& device, Axes const&... axes) {
    return make_grid(device, Split{}, axes...);
}

/// On the backend's default device.
template <Backend Acc, std::same_as<Axis>... Axes>
Grid<Acc, sizeof...(Axes)> make_grid(Split const& split, Axes const&... axes) {
    return make_grid(Device<Acc>(), split, axes...);
}

template <Backend Acc, std::same_as<Axis>... Axes>
Grid<Acc, sizeof...(Axes)> make_grid(Axes const&... axes) {
    return make_grid(Device<Acc>(), axes...);
}

/// A grid that is split as another code has split it: this rank has the cells in `own`, which may be none. All ranks
/// call it, and all throw unless their boxes tile the grid, with cuts that cross the whole of it.
template <Backend Acc, std::same_as<Axis>... Axes>
Grid<Acc, sizeof...(Axes)> adopt_grid(Device<Acc> const& device, Ranks const& ranks,
                                      std::type_identity_t<Box<sizeof...(Axes)>> const& own, Axes const&... axes) {
    detail::Shared<detail::QueueOf<Acc>> const queue(std::in_place, device);
    Box<3> const cells{detail::with_rank<3>(own.lo, 0), detail::with_rank<3>(own.hi, 1)};
    return Grid<Acc, sizeof...(Axes)>(detail::make_grid_state(queue, detail::state_of(ranks), {}, {axes...}, &cells));
}

template <Backend Acc, std::same_as<Axis>... Axes>
Grid<Acc, sizeof...(Axes)> adopt_grid(Ranks const& ranks, std::type_identity_t<Box<sizeof...(Axes)>> const& own,
                                      Axes const&... axes) {
    return adopt_grid(Device<Acc>(), ranks, own, axes...);
}

template <Backend Acc, int N>
Ranks ranks_of(Grid<Acc, N> const& grid) {
    return Ranks(detail::state_of(grid)->ranks);
}

/// The ranks along each axis.
template <Backend Acc, int N>
Vec<N> parts(Grid<Acc, N> const& grid) {
    return detail::with_rank<N>(detail::state_of(grid)->partition.parts);
}

/// The queue that all of the grid's work runs on.
template <Backend Acc, int N>
Queue<Acc> queue_of(Grid<Acc, N> const& grid) {
    return detail::queue_of<Acc>(*detail::state_of(grid));
}

template <Backend Acc, int N>
Vec<N> cells(Grid<Acc, N> const& grid) {
    return detail::with_rank<N>(detail::state_of(grid)->cells());
}

/// The width of a cell along each axis.
template <Backend Acc, int N>
Vec<N, double> spacing(Grid<Acc, N> const& grid) {
    Vec<N, double> widths;
    for (int axis = 0; axis < N; ++axis)
        widths[axis] = detail::spacing(detail::state_of(grid)->axes[axis]);
    return widths;
}

} // namespace suri::stencil
