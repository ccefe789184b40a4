#include <suri/grid/grid_state.hpp>

#include <cmath>

namespace suri::detail {
namespace {

void check_axis(int index, stencil::Axis const& axis) {
    char const* const name = axis_name(index);
    if (axis.cells < 0)
        fail({"make_grid: axis ", name, " has ", axis.cells, " cells; cells must be 0 or more"});
    if (!std::isfinite(axis.length) || spacing(axis) <= 0)
        fail({"make_grid: axis ", name, " has length ", axis.length, "; length must be finite and above 0"});
    if (!std::isfinite(axis.origin + axis.length))
        fail({"make_grid: axis ", name, " has origin ", axis.origin, "; origin must be finite"});
}

} // namespace

Shared<GridState> make_grid_state(Shared<AnyQueue> const& queue, std::initializer_list<stencil::Axis> axes) {
    GridState grid{queue, 0, {{.cells = 1}, {.cells = 1}, {.cells = 1}}, {}};
    for (auto const& axis : axes) {
        check_axis(grid.rank, axis);
        grid.axes[grid.rank] = axis;
        grid.halo[grid.rank] = 1;
        ++grid.rank;
    }
    // The margin keeps every sum of a position and a halo in range.
    if (saturating_product(max(grid.cells(), Vec<3>::all(1))) > overflow / 64)
        fail({"make_grid: ", AnyVec(with_rank<4>(grid.cells()), grid.rank),
              " cells overflow 64-bit offsets; use fewer cells"});
    return Shared<GridState>(std::in_place, grid);
}

} // namespace suri::detail
