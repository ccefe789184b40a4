// Gives each of a CPU's threads a tile of a stencil stage, and fills the ghosts of what it has just written.
#include "sweep.hpp"
#include "tile_sweep.hpp"

#include <suri/boundary/cpu_fill.hpp>
#include <suri/run/cpu/threads.hpp>
#include <suri/schedule/tiling.hpp>

#include <mutex>
#include <thread>

namespace suri::detail {

void sweep_in_tiles(Kernels const& kernels, PlannedStage const& planned, Box<3> const& box, CacheUse cache_use,
                    std::vector<Superaccumulator>& totals, std::function<void()> const& poll) {
    auto const& stage = *planned.stage;
    std::vector<Ghosts> fills;
    for (auto const& output : planned.outputs)
        if (output.fills_as_written)
            fills.push_back(ghosts_of(*output.field, output.depth, output.target));
    std::mutex mutex;
    auto const caller = std::this_thread::get_id();

    // A thread goes through its tile in slices, each of which is still in cache when its ghosts are filled. The
    // thickness of a slice is a multiple of the layers that a sweep takes at once.
    Index const slice_points = 32768 / greater(std::ssize(fills), 1);
    auto const work = [&](Box<3> const& tile) {
        TileSweep share(stage, tile, {.cache_use = cache_use});
        auto const extents = tile.extents();
        int const axis = slowest_axis(extents);
        Index const layers = ceil_div(slice_points, product(extents) / extents[axis]);
        Index const thickness = !poll && (fills.empty() || axis == 0) ? extents[axis]
                                : stage.cached > 0                    ? round_up(layers, 8)
                                : fills.size() > 4                    ? layers
                                                                      : round_up(layers, 2);
        for (auto slice = tile; slice.lo[axis] < tile.hi[axis]; slice.lo[axis] += thickness) {
            slice.hi[axis] = lesser(slice.lo[axis] + thickness, tile.hi[axis]);
            share.sweep(slice);
            for (auto const& ghosts : fills)
                fill_box(ghosts, slice);
            if (poll && std::this_thread::get_id() == caller)
                poll();
        }
        if (cache_use == CacheUse::streaming)
            finish_streaming();
        if (!totals.empty()) {
            std::lock_guard const lock(mutex);
            share.merge_into(totals);
        }
    };
    for_tiles(kernels, *stage.grid, box, live_bytes(stage, slowest_axis(box.extents())), std::ref(work));
}

} // namespace suri::detail
