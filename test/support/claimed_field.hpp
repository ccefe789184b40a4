// Lets a test plan for a large grid without allocating it.
#pragma once

#include <support/model.hpp>

namespace test {

/// Makes a field on a small grid, and then claims `cells` along each axis. Nothing may run on it.
template <class Acc, class... Axes>
auto claimed_field(Index cells, st::Boundary const& walls, Axes const&... small) {
    auto const T = st::make_field<double>(st::make_grid<Acc>(small...), "T", walls);
    auto whole = suri::detail::state_of(T);
    auto& grid = *whole->grid;
    for (int a = 0; a < grid.dimensions; ++a)
        grid.axes[a] = axis(cells, grid.axes[a].periodic);
    grid.partition.cells = grid.own_cells.hi = grid.cells();
    whole.region = {{}, whole->points()};
    return decltype(T)(whole);
}

} // namespace test
