// A pass is one launch over a grid: a stage's sweep, the fills that follow it, or both.
#pragma once

#include <suri/halo/shell_fill.hpp>

namespace suri::detail {

/// A CPU backend's pass. It calls its stage through a pointer, so one kernel serves any mix of stages and fills.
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

/// The library's own kernels for a backend: one of the two, by its shape.
struct Kernels {
    void (*launch_tiles)(GridState const&, WorkDiv<3> const&, TilePass const&) = nullptr;
    void (*launch_fill)(GridState const&, Ghosts const&) = nullptr;
};

template <Backend Acc>
Kernels kernels_of() {
    if constexpr (Acc::shape == Shape::gpu)
        return {.launch_fill = &launch_fill<Acc>};
    else
        return {.launch_tiles = &launch_tiles<Acc>};
}

/// Brings the field's wall faces, and its ghosts to `depth`, up to date.
void fill_ghosts(Kernels const& kernels, FieldState& field, Vec<3> const& depth = {});

struct PlannedStage;

/// Runs the stage once, after the fills that it needs.
void run_stage(Kernels const& kernels, PlannedStage const& planned, bool streaming);

} // namespace suri::detail
