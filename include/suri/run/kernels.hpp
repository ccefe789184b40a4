// The library's own kernels, in a table through which compiled code launches them on any backend.
#pragma once

#include <suri/boundary/gpu_fill.hpp>
#include <suri/halo/moves.hpp>

namespace suri::detail {

/// Describes work on a box that a CPU's threads share. The work is called through a pointer, so one kernel serves any
/// mix of stages, fills and reductions.
struct TileJob;

void run_tile(TileJob const& job, Box<3> const& tile);

struct RunTiles {
    template <Accelerator A>
    void operator()(A const& acc, TileJob const* job) const {
        auto const first = index<Grid, Elements>(acc);
        run_tile(*job, {first, first + extent<Thread, Elements>(acc)});
    }
};

template <Backend Acc>
void launch_tiles(GridState const& grid, WorkDiv<3> const& tiles, TileJob const& job) {
    launch(queue_of<Acc>(grid), tiles, RunTiles{}, &job);
}

/// A CPU backend has only the first of these kernels, and a GPU backend has only the others.
struct Kernels {
    void (*launch_tiles)(GridState const&, WorkDiv<3> const&, TileJob const&) = nullptr;
    void (*launch_fill)(GridState const&, WorkDiv<2> const&, GhostsList const&) = nullptr;
    void (*launch_moves)(GridState const&, WorkDiv<2> const&, MoveList const&, int) = nullptr;
};

template <Backend Acc>
Kernels kernels_of() {
    if constexpr (Acc::shape == Shape::gpu)
        return {.launch_fill = &launch_fill<Acc>, .launch_moves = &launch_moves<Acc>};
    else
        return {.launch_tiles = &launch_tiles<Acc>};
}

} // namespace suri::detail
