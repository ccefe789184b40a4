#include "threads.hpp"

#include <suri/schedule/tiling.hpp>

namespace suri::detail {

struct TilePass {
    Box<3> box;
    Vec<3> corner;
    std::function<void(Box<3> const&)> const& work;
};

void run_tile(TilePass const& pass, Box<3> const& tile) {
    if (auto const box = intersection({pass.corner + tile.lo, pass.corner + tile.hi}, pass.box); !box.empty())
        pass.work(box);
}

void for_tiles(Kernels const& kernels, GridState const& grid, Box<3> const& box, Index live_bytes,
               std::function<void(Box<3> const&)> const& work) {
    if (box.empty())
        return;
    Vec<3> const corner{box.lo[0] & ~Index{63}, box.lo[1], box.lo[2]}; // so that tiles begin on aligned addresses
    auto const tiles = choose_tiles(box.hi - corner, live_bytes, grid.queue->heap().properties);
    if (product(tiles.blocks) == 1) {
        grid.queue->wait();
        return work(box);
    }
    TilePass const pass{box, corner, work};
    kernels.launch_tiles(grid, tiles, pass);
    grid.queue->wait(); // the kernel points into this thread's memory
}

void on_threads(Kernels const& kernels, GridState const& grid, Index threads, std::function<void(Index)> const& work) {
    std::function<void(Box<3> const&)> const share = [&](Box<3> const& box) { work(box.lo[2]); };
    TilePass const pass{{{}, {1, 1, threads}}, {}, share};
    grid.queue->wait();
    if (threads == 1)
        work(0);
    if (threads > 1)
        kernels.launch_tiles(grid, {.blocks = pass.box.hi}, pass);
    grid.queue->wait();
}

} // namespace suri::detail
