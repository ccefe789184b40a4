// The library's own kernels, and the host code that queues them and a stage's.
#pragma once

#include <suri/boundary/gpu_fill.hpp>
#include <suri/halo/moves.hpp>

namespace suri::detail {

/// Work on a box that a CPU's threads share. It is called through a pointer, so one kernel serves any mix of stages,
/// fills and reductions.
struct TilePass;

void run_tile(TilePass const& pass, Box<3> const& tile);

struct RunTiles {
    template <Accelerator A>
    void operator()(A const& acc, TilePass const* pass) const {
        auto const first = index<Grid, Elements>(acc);
        run_tile(*pass, {first, first + extent<Thread, Elements>(acc)});
    }
};

template <Backend Acc>
void launch_tiles(GridState const& grid, WorkDiv<3> const& tiles, TilePass const& pass) {
    launch(queue_of<Acc>(grid), tiles, RunTiles{}, &pass);
}

/// A backend's: the first on a CPU, and the others on a GPU.
struct Kernels {
    void (*launch_tiles)(GridState const&, WorkDiv<3> const&, TilePass const&) = nullptr;
    void (*launch_fill)(GridState const&, Ghosts const&) = nullptr;
    void (*launch_moves)(GridState const&, WorkDiv<2> const&, MoveBatch const&, int) = nullptr;
};

template <Backend Acc>
Kernels kernels_of() {
    if constexpr (Acc::shape == Shape::gpu)
        return {.launch_fill = &launch_fill<Acc>, .launch_moves = &launch_moves<Acc>};
    else
        return {.launch_tiles = &launch_tiles<Acc>};
}

} // namespace suri::detail
