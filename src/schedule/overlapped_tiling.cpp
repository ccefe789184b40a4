// Finds the generator of a GPU's fused kernels, and fits their tiles to the device.
#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>

// suri::jit defines this. Without it, it is null.
extern "C" [[gnu::weak]] void suri_jit_make_pass_generator(suri::detail::Plan const* plan);

namespace suri::detail {
namespace {

Index calls_in_step(Plan const& plan) {
    return std::ranges::count_if(
        plan.stages, [](PlannedStage const& planned) { return planned.stage->kind != StageState::Kind::scalars; });
}

std::string obstacle_in(PlannedStage const& planned) {
    auto const& stage = *planned.stage;
    if (stage.kind == StageState::Kind::opaque)
        return join({"stage \"", stage.name, "\" is opaque"});
    for (auto const& argument : stage.arguments) {
        if (argument.role == Role::reduction)
            return join({"stage \"", stage.name, "\" has a reduction, which a GPU does not fuse"});
        if (argument.field && argument.field->has_formulas())
            return join({"a wall of \"", argument.field->name, "\" has a functor, which a GPU does not fuse"});
        if (argument.field && argument.reads_ghosts && spans_all(argument.field->location) &&
            argument.field->has_fitted_walls())
            return join({"a wall of \"", argument.field->name, "\" fits a polynomial, which a GPU does not fuse"});
        if (argument.field && argument.field->support)
            return join({"\"", argument.field->name, "\" exists only in a box, which a GPU does not fuse"});
    }
    if (stage.writes_profiles)
        return join({"stage \"", stage.name, "\" writes a profile or a slab, which a GPU does not fuse"});
    if (stage.kind == StageState::Kind::stencil && stage.reads > most_fused_reads)
        return join({"stage \"", stage.name, "\" makes ", stage.reads, " reads for each point, and a GPU fuses up to ",
                     most_fused_reads});
    if (stage.kind == StageState::Kind::stencil && stage.code.fusible.trace == nullptr)
        return join({"this backend cannot generate a fused kernel with stage \"", stage.name, "\""});
    return {};
}

} // namespace

Vec<3> OverlappedTiling::origin(Box<3> const& box) const {
    auto first = reach(box).lo;
    for (int axis = 0; axis < march_axis; ++axis)
        if (tile[axis] % patch[axis] == 0)
            first[axis] -= (first[axis] % patch[axis] + patch[axis]) % patch[axis];
    return first;
}

Vec<3> OverlappedTiling::blocks(Box<3> const& box) const {
    auto spanned = reach(box).hi - origin(box) - rim.below - rim.above;
    spanned[march_axis] = box.extents()[march_axis];
    return ceil_div(max(spanned, Vec<3>::all(1)), tile);
}

std::string obstacle_to_overlapped_tiling(Plan const& plan) {
    constexpr Index longest_axis = 1 << 28;
    if (plan.grid->dimensions == 1)
        return "a GPU fuses only on grids of two or three axes";
    for (auto const& axis : plan.grid->axes)
        if (axis.cells == 0 || axis.cells > longest_axis)
            return "an axis is empty, or too long for a GPU's tiles";
    for (auto const& planned : plan.stages)
        if (auto obstacle = obstacle_in(planned); !obstacle.empty())
            return obstacle;
    if (calls_in_step(plan) > most_calls_in_pass)
        return join({"it has ", calls_in_step(plan), " stages, and a GPU fuses up to ", most_calls_in_pass});
    if (suri_jit_make_pass_generator == nullptr)
        return "a GPU's fused kernel is generated at run time, and this program does not link suri::jit";
    return plan.pass_failure;
}

PassGenerator& pass_generator_of(Plan const& plan) {
    if (!plan.pass_generator)
        suri_jit_make_pass_generator(&plan);
    return *plan.pass_generator;
}

OverlappedTiling plan_overlapped_tiling(Plan const& plan, stencil::Tiles const& tiles) {
    return pass_generator_of(plan).tiling(tiles, nearest_description(plan.grid->queue->heap().properties));
}

stencil::Tiles clipped_to_grid(GridState const& grid, stencil::Tiles const& tiles) {
    auto const size = min(size_of(tiles), grid.cells() + 1);
    return {tiles.steps, size[0], size[1], grid.dimensions == 3 ? size[2] : 0, tiles.elements};
}

stencil::Tiles fit_overlapped_tiles(Plan const& plan, stencil::Tiles tiles, GpuDescription const& gpu,
                                    Index shared_bytes) {
    // With more threads, each would have fewer than 128 registers.
    constexpr Index most_threads = 512;
    constexpr int most_elements = 16;
    auto const& grid = *plan.grid;
    tiles = clipped_to_grid(grid, tiles);
    tiles.elements = lesser(tiles.elements, most_elements);
    for (tiles.steps = lesser(tiles.steps, most_calls_in_pass / static_cast<int>(calls_in_step(plan)));
         tiles.steps > 0;) {
        auto const tiling = pass_generator_of(plan).tiling(tiles, gpu);
        bool has_halo = true;
        for (int axis = 0; axis < grid.dimensions; ++axis) {
            Index const rim = tiling.rim.widest()[axis];
            has_halo &= (!grid.axes[axis].periodic || rim <= grid.axes[axis].cells) &&
                        (!grid.is_split(axis) || rim <= deepest_halo(plan)[axis]);
        }
        if (has_halo && tiling.shared_bytes <= shared_bytes && product(tiling.threads) <= most_threads)
            break;
        int const axis = grid.dimensions == 3 && tiling.tile[1] > tiling.tile[0] ? 1 : 0;
        if (has_halo && tiling.tile[axis] > 8)
            (axis == 0 ? tiles.x : tiles.y) = tiling.tile[axis] / 2;
        else
            --tiles.steps;
    }
    return tiles;
}

std::vector<double*> changing_scalars(Plan const& plan) {
    std::vector<double*> scalars;
    for (auto const& planned : plan.stages)
        for (auto const& argument : planned.stage->arguments)
            if (argument.scalar && argument.written && std::ranges::count(scalars, argument.scalar->data) == 0)
                scalars.push_back(argument.scalar->data);
    return scalars;
}

} // namespace suri::detail
