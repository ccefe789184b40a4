// Evaluates the formulas of walls and fills ghosts, on either kind of device.
#include "../formulas.hpp"
#include "../host/slabs.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/boundary/cpu_fill.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/run/access.hpp>
#include <suri/run/cpu/threads.hpp>
#include <suri/run/halos/fill.hpp>

namespace suri::detail {
namespace {

/// Lets the sites of a wall read the outermost layer of these points of `field`. The sites have the index `layer`
/// across the wall.
SiteArgument read_from_wall(FieldState const& field, Box<3> points, int axis, int side, Index layer) {
    auto const pitches = spread_pitches(field.layout, field.location);
    Index const shift = (side == 0 ? points.lo[axis] : points.hi[axis] - 1) - layer;
    auto const stored = field.stored();
    SiteArgument argument{
        .data = field.data() + shift * pitches[axis] * field.element_bytes, .type = field.type, .pitches = pitches};
    for (int a = 0; a < 3; ++a) {
        argument.has_halo[a] = field.grid->is_split(a) && field.grid->axes[a].periodic && spans_all(field.location);
        points.lo[a] = argument.has_halo[a] ? stored.lo[a] : greater(points.lo[a], stored.lo[a]);
        points.hi[a] = argument.has_halo[a] ? stored.hi[a] : lesser(points.hi[a], stored.hi[a]);
    }
    points.lo[axis] -= shift;
    points.hi[axis] -= shift;
    argument.points = points;
    return argument;
}

void evaluate_wall(Kernels const& kernels, FieldState const& field, Ghosts const& ghosts, int axis, int side) {
    auto const& formula = formula_of(field.walls[axis][side]);
    auto const& grid = *field.grid;
    auto const& along = ghosts.axes[axis];
    Index const layer = side == 0 ? 0 : grid.axes[axis].cells - 1;

    if (side == 0 ? along.lo == along.first : along.hi == along.last)
        return;
    auto sites = sites_on(grid);
    sites.box = ghosts.filled();
    sites.box.lo[axis] = layer;
    sites.box.hi[axis] = layer + 1;
    for (int a = 0; a < grid.dimensions; ++a)
        sites.on_faces[a] = staggered(field.location, a);
    sites.geometry[axis] = AxisGeometry::of_wall(grid.axes[axis], side);

    auto slots = bind_scalars(formula);
    slots[0] = {.data = side == 0 ? along.low_values : along.high_values, .pitches = along.value_pitches};
    for (std::size_t slot = 1; slot < slots.size(); ++slot) {
        auto const& argument = formula.arguments[slot];
        if (argument.as_itself) {
            slots[slot] = read_from_wall(*argument.field, argument.field->owned(), axis, side, layer);
        } else if (argument.field) {
            // A condition is made before its field, so this cannot lead back here.
            if (argument.field->owned().extents() != argument.field->points())
                fill_ghosts(kernels, *argument.field);
            slots[slot] = read_from_wall(*argument.field, argument.field->all_points(), axis, side, layer);
        } else if (argument.role == Role::field) {
            slots[slot] = read_from_wall(field, field.owned(), axis, side, layer);
        }
    }
    evaluate_formula(kernels, formula, slots, sites);
}

/// Fills fields one after another. A GPU gathers them into few launches.
class Fills {
public:
    Fills(Kernels const& kernels, GridState const& grid) : kernels_(kernels), grid_(grid) {}

    void add(FieldState& field, HaloWidths const& depth) {
        // A field with formulas is always filled, since what they read may have changed since the last fill.
        bool const has_formulas = field.has_formulas();
        if (field.filled && wider(field.filled_depth, depth) == field.filled_depth && !has_formulas)
            return;
        auto const ghosts = ghosts_of(field, depth);
        if (!ghosts.owned().empty() && ghosts.owned() != ghosts.filled()) {
            if (has_formulas) // They may read the ghosts of earlier fields.
                finish();
            evaluate_walls(kernels_, field, ghosts);
            if (grid_.is_gpu())
                waiting_.push_back(ghosts);
            else
                for_tiles(kernels_, grid_, ghosts.owned(), 0, [&](Box<3> const& tile) { fill_box(ghosts, tile); });
        }
        field.filled = field.open_writers == 0;
        field.filled_depth = depth;
    }

    void finish() {
        for (auto next = waiting_.begin(); next != waiting_.end();) {
            GhostsList list{};
            Index most = 0;
            for (; next != waiting_.end() && list.count < GhostsList::capacity; ++next) {
                list.fields[list.count++] = *next;
                most = greater(most, FillShell::count(*next));
            }
            Vec<2> const blocks{ceil_div(most, Index{gpu_block_threads}), list.count};
            auto const allowed = with_rank<2>(grid_.queue->heap().properties.max_blocks);
            kernels_.launch_fill(grid_, {min(blocks, allowed), {gpu_block_threads, 1}}, list);
        }
        waiting_.clear();
    }

private:
    Kernels const& kernels_;
    GridState const& grid_;
    std::vector<Ghosts> waiting_;
};

} // namespace

void evaluate_walls(Kernels const& kernels, FieldState const& field, Ghosts const& ghosts) {
    for (int axis = 0; axis < 3 && !ghosts.owned().empty(); ++axis)
        for (int side = 0; side < 2; ++side)
            if (field.walls[axis][side].formula)
                evaluate_wall(kernels, field, ghosts, axis, side);
}

void fill_ghosts(Kernels const& kernels, FieldState& field, HaloWidths const& depth) {
    Fills fills(kernels, *field.grid);
    fills.add(field, depth);
    fills.finish();
}

void fill_needs(Kernels const& kernels, PlannedStage const& planned) {
    Fills fills(kernels, *planned.stage->grid);
    for (auto const& need : planned.needs)
        fills.add(*need.field, need.depth);
    fills.finish();
}

void fill_profiles(Kernels const& kernels, PlannedStage const& planned) {
    for (auto const& need : planned.needs)
        if (!spans_all(need.field->location))
            fill_ghosts(kernels, *need.field, need.depth);
}

void update_mirrors(FieldState& field) {
    if (field.grid->wrapped.empty())
        return;
    update_from_array(field);
    for_wall_arguments(field, [](Argument const& argument) {
        if (argument.field)
            update_from_array(*argument.field);
    });
}

void fill_wall_faces(Kernels const& kernels, FieldPart const& field) {
    expect_changes(*field->grid);
    update_mirrors(*field);
    reconcile_slabs(*field, IfUnclear::fail);
    if (field.region.empty() || intersection(field.region, field->owned()) == field.region)
        return;
    if (!field->grid->ranks)
        return fill_ghosts(kernels, *field);
    prepare_access(kernels, {field, true, false, 0});
}

} // namespace suri::detail
