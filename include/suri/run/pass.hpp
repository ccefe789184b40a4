// A pass is one launch over a grid: a stage's sweep, the fills that follow it, or both.
#pragma once

#include <suri/halo/box_fill.hpp>
#include <suri/halo/shell_fill.hpp>
#include <suri/schedule/tiling.hpp>

namespace suri::detail {

/// A CPU backend's pass. It holds code as pointers, so one kernel serves any mix of stages and fills.
struct TilePass {
    using Sweep = void (*)(StageState const&, Box<3> const&, bool streaming);

    struct Fill {
        void (*run)(Ghosts const&, Box<3> const&);
        Ghosts ghosts;
    };

    Box<3> box;
    Sweep sweep = nullptr;
    StageState const* stage = nullptr;
    bool streaming = false;
    Fill const* fills = nullptr;
    int fill_count = 0;

    template <Accelerator A>
    void operator()(A const& acc) const {
        auto const first = index<Grid, Elements>(acc);
        run(intersection(box, {first, first + extent<Thread, Elements>(acc)}));
    }

private:
    /// Goes through the tile in slices, each of which is still in cache when its ghosts are filled.
    SURI_COLD void run(Box<3> const& tile) const {
        constexpr Index slice_points = 8192;
        if (tile.empty())
            return;
        auto const extents = tile.extents();
        int const axis = slowest_axis(extents);
        Index const thickness =
            fill_count == 0 || axis == 0 ? extents[axis] : ceil_div(slice_points, product(extents) / extents[axis]);
        for (auto slice = tile; slice.lo[axis] < tile.hi[axis]; slice.lo[axis] += thickness) {
            slice.hi[axis] = lesser(slice.lo[axis] + thickness, tile.hi[axis]);
            if (sweep != nullptr)
                sweep(*stage, slice, streaming);
            for (int i = 0; i < fill_count; ++i)
                fills[i].run(fills[i].ghosts, slice);
        }
    }
};

/// Returns when the pass is done, since it points into the caller's memory.
template <Backend Acc>
__attribute__((noinline)) void run_tiles(Queue<Acc> const& queue, TilePass const& pass) {
    auto const& extents = pass.box.hi; // from point 0, so that tiles begin on aligned addresses
    Index const bytes = pass.stage != nullptr ? live_bytes(*pass.stage, slowest_axis(extents)) : 0;
    launch(queue, choose_tiles(extents, bytes, properties(queue.device())), pass);
    wait(queue);
}

/// Brings the field's wall faces, and its ghosts to `depth`, up to date.
template <Real T, Backend Acc>
SURI_COLD void fill_ghosts(Queue<Acc> const& queue, FieldState& field, Vec<3> const& depth) {
    if (field.filled && max(field.filled_depth, depth) == field.filled_depth)
        return;
    auto const ghosts = ghosts_of(field, depth);
    if (!ghosts.owned().empty() && ghosts.owned() != ghosts.filled()) {
        if constexpr (Acc::shape == Shape::gpu) {
            launch_fill<T>(queue, ghosts);
        } else {
            TilePass::Fill const fill{&fill_box<T>, ghosts};
            run_tiles(queue, {.box = ghosts.owned(), .fills = &fill, .fill_count = 1});
        }
    }
    field.filled = true;
    field.filled_depth = depth;
}

} // namespace suri::detail
