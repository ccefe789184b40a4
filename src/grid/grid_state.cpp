// Makes a grid: checks its axes, has the ranks agree on them, and shares its cells among the ranks.
#include <suri/core/digest.hpp>
#include <suri/grid/grid_state.hpp>
#include <suri/grid/storage.hpp>
#include <suri/ranks/collective.hpp>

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

/// Returns the grid's transport.
Shared<Transport> agree_on_grid(Shared<Transport> const& ranks, std::string call,
                                std::initializer_list<AxisLayout> axes) {
    int index = 0;
    for (auto const& [axis, places] : axes) {
        call += join({"a grid whose ", axis.periodic ? "periodic" : "walled", " axis ", axis_name(index++), " has ",
                      axis.cells, " cells, length ", exactly(axis.length), " and origin ", exactly(axis.origin), "\n"});
        if (places)
            call +=
                join({"a grid that is stretched as #",
                      static_cast<Index>(digest(places->data(), places->size() * sizeof(double)) % 1'000'000), "\n"});
    }
    agree(*ranks, call);
    auto const own = ranks->for_grid(call);
    return own ? own : ranks;
}

void share_out(GridState& grid, Vec<3> parts) {
    for (int axis = grid.dimensions; axis < 3; ++axis) {
        if (parts[axis] > 1)
            fail({"make_grid: the split has ", parts[axis], " parts along ", axis_name(axis),
                  ", but the grid has no such axis"});
        parts[axis] = 1;
    }
    Vec<3> const periodic(int{grid.axes[0].periodic}, int{grid.axes[1].periodic}, int{grid.axes[2].periodic});
    grid.partition = {grid.cells(), choose_parts(grid.cells(), periodic, grid.ranks ? grid.ranks->count : 1, parts)};
    grid.place = unflatten(Index{grid.ranks ? grid.ranks->rank : 0}, grid.partition.parts);
    grid.own_cells = grid.partition.cells_of(grid.place);
}

} // namespace

void adopt_split(GridState& grid, Box<3> const& own) {
    grid.partition = adopt_partition(grid.ranks, grid.cells(), grid.dimensions, own);
    grid.own_cells = grid.partition.cells_of_rank(grid.ranks ? grid.ranks->rank : 0);
    for (int axis = 0; axis < 3 && !grid.own_cells.empty(); ++axis)
        grid.place[axis] = grid.partition.part_of(axis, own.lo[axis]);
}

Shared<GridState> make_grid_state(Shared<AnyQueue> const& queue, Shared<Transport> const& ranks, Vec<3> const& parts,
                                  std::initializer_list<AxisLayout> axes, Box<3> const* own) {
    GridState grid{queue, 0, {{.cells = 1}, {.cells = 1}, {.cells = 1}}, {}};
    if (ranks)
        grid.ranks = agree_on_grid(
            ranks, own != nullptr ? "adopt_grid\n" : join({"make_grid with a split of ", parts, "\n"}), axes);
    if (ranks && grid.is_gpu())
        ranks->expect_gpu();
    for (auto const& [axis, places] : axes) {
        check_axis(grid.dimensions, axis);
        grid.axes[grid.dimensions] = axis;
        grid.halo[grid.dimensions] = 1;
        grid.places[grid.dimensions] = places;
        if (places && grid.is_gpu())
            grid.places_on_device[grid.dimensions] =
                copy_to_device(grid, *places, "the coordinates of axis", axis_name(grid.dimensions));
        ++grid.dimensions;
    }
    for (int axis = 0; axis < 3; ++axis)
        grid.geometry[axis] =
            AxisGeometry::of(grid.axes[axis], grid.places[axis] ? grid.places[axis]->data() : nullptr);
    // The factor of 64 keeps every sum of a position and a halo in range.
    if (saturating_product(max(grid.cells(), Vec<3>::all(1))) > overflow / 64)
        fail({"make_grid: ", on_grid(grid, grid.cells()), " cells overflow 64-bit offsets; use fewer cells"});
    if (own != nullptr)
        adopt_split(grid, *own);
    else
        share_out(grid, parts);
    return Shared<GridState>(std::in_place, grid);
}

std::string describe_box(GridState const& grid, Box<3> const& box) {
    return join({"from ", on_grid(grid, box.lo), " below ", on_grid(grid, box.hi)});
}

} // namespace suri::detail
