// Makes a grid's coarsened twin.
#pragma once

#include <suri/grid/grid.hpp>
#include <suri/grid/location.hpp>

namespace suri {
namespace detail::transfer {

/// `axes` has a bit for each axis to coarsen.
Shared<GridState> coarsen(GridState& fine, int axes);

/// Says whether `coarsen` has made `coarse` from `fine`.
bool are_twins(GridState const& coarse, GridState const& fine);

} // namespace detail::transfer

namespace stencil {

/// Makes a grid with the same domain, queue and ranks, and with half the cells along the named axes, rounded up. Equal
/// cells stay equal, and stretched cells keep their grading. All ranks call it, and some may be left without cells.
template <Backend Acc, int N, int Stretched, int Axes>
Grid<Acc, N, Stretched> coarsened(Grid<Acc, N, Stretched> const& grid, detail::Along<Axes> /*axes*/) {
    static_assert(Axes < 1 << N, "the grid has no such axis to coarsen: y needs two axes, and z three");
    return Grid<Acc, N, Stretched>(detail::transfer::coarsen(*detail::state_of(grid), Axes));
}

/// Coarsens all axes.
template <Backend Acc, int N, int Stretched>
Grid<Acc, N, Stretched> coarsened(Grid<Acc, N, Stretched> const& grid) {
    return coarsened(grid, detail::Along<(1 << N) - 1>{});
}

} // namespace stencil
} // namespace suri
