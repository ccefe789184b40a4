#include <suri/halo/box_fill.hpp>
#include <suri/run/pass.hpp>
#include <suri/schedule/tiling.hpp>

namespace suri::detail {

struct TilePass {
    Box<3> box;
    StageState const* stage = nullptr;
    bool streaming = false;
    std::vector<Ghosts> fills;
};

namespace {

void run_pass(Kernels const& kernels, GridState const& grid, TilePass const& pass) {
    auto const& extents = pass.box.hi; // from point 0, so that tiles begin on aligned addresses
    Index const bytes = pass.stage != nullptr ? live_bytes(*pass.stage, slowest_axis(extents)) : 0;
    kernels.launch_tiles(grid, choose_tiles(extents, bytes, grid.queue->heap().properties), pass);
    grid.queue->wait(); // the kernel points into this thread's memory
}

} // namespace

// Goes through the tile in slices, each of which is still in cache when its ghosts are filled. Their thickness
// is even, since sweeps take two layers at once.
void run_tile(TilePass const& pass, Box<3> const& tile) {
    constexpr Index slice_points = 16384;
    auto const box = intersection(tile, pass.box);
    if (box.empty())
        return;
    auto const extents = box.extents();
    int const axis = slowest_axis(extents);
    Index const thickness = pass.fills.empty() || axis == 0
                                ? extents[axis]
                                : round_up(ceil_div(slice_points, product(extents) / extents[axis]), 2);
    for (auto slice = box; slice.lo[axis] < box.hi[axis]; slice.lo[axis] += thickness) {
        slice.hi[axis] = lesser(slice.lo[axis] + thickness, box.hi[axis]);
        if (pass.stage != nullptr)
            pass.stage->code.sweep(*pass.stage, slice, pass.streaming);
        for (auto const& ghosts : pass.fills)
            fill_box(ghosts, slice);
    }
}

void fill_ghosts(Kernels const& kernels, FieldState& field, Vec<3> const& depth) {
    if (field.filled && max(field.filled_depth, depth) == field.filled_depth)
        return;
    auto const ghosts = ghosts_of(field, depth);
    if (!ghosts.owned().empty() && ghosts.owned() != ghosts.filled()) {
        if (kernels.launch_fill != nullptr)
            kernels.launch_fill(*field.grid, ghosts);
        else
            run_pass(kernels, *field.grid, {.box = ghosts.owned(), .fills = {ghosts}});
    }
    field.filled = true;
    field.filled_depth = depth;
}

void run_stage(Kernels const& kernels, PlannedStage const& planned, bool streaming) {
    auto const& stage = *planned.stage;
    for (auto const& need : planned.needs)
        fill_ghosts(kernels, *need.field, need.depth);

    bool const in_tiles = stage.code.sweep != nullptr;
    if (in_tiles) {
        TilePass pass{stage.box, &stage, streaming, {}};
        for (auto const& output : planned.outputs)
            if (output.fills_as_written)
                pass.fills.push_back(ghosts_of(*output.field, output.depth, output.swaps));
        run_pass(kernels, *stage.grid, pass);
    } else {
        stage.code.launch(stage);
    }

    for (auto const& output : planned.outputs) {
        auto& field = *output.field;
        field.filled = in_tiles && output.fills_as_written;
        field.filled_depth = output.depth;
        if (output.swaps)
            field.front = 1 - field.front;
    }
}

} // namespace suri::detail
