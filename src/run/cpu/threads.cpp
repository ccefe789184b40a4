// Launches host functions through a CPU backend's kernel for tiles.

#include <suri/run/cpu/threads.hpp>
#include <suri/schedule/tiling.hpp>

namespace suri::detail {

struct TileJob {
    Box<3> box;
    Vec<3> corner;
    std::function<void(Box<3> const&)> const& work;
};

void run_tile(TileJob const& job, Box<3> const& tile) {
    if (auto const box = intersection({job.corner + tile.lo, job.corner + tile.hi}, job.box); !box.empty())
        job.work(box);
}

void for_tiles(Kernels const& kernels, GridState const& grid, Box<3> const& box, Index live_bytes,
               std::function<void(Box<3> const&)> const& work) {
    if (box.empty())
        return;
    // Tiles are counted from this corner, so that they begin on aligned addresses.
    Vec<3> const corner{box.lo[0] & ~Index{63}, box.lo[1], box.lo[2]};
    auto const tiles = choose_tiles(box.hi - corner, live_bytes, grid.queue->heap().properties);
    if (product(tiles.blocks) == 1) {
        grid.queue->wait();
        return work(box);
    }
    TileJob const job{box, corner, work};
    kernels.launch_tiles(grid, tiles, job);
    grid.queue->wait(); // The kernel points into this thread's stack.
}

void on_threads(Kernels const& kernels, GridState const& grid, Index threads, std::function<void(Index)> const& work) {
    std::function<void(Box<3> const&)> const share = [&](Box<3> const& box) { work(box.lo[2]); };
    TileJob const job{{{}, {1, 1, threads}}, {}, share};
    grid.queue->wait();
    if (threads == 1)
        work(0);
    if (threads > 1)
        kernels.launch_tiles(grid, {.blocks = job.box.hi}, job);
    grid.queue->wait();
}

} // namespace suri::detail
