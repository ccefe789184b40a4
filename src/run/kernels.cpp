#include "cpu/traps.hpp"
#include <suri/run/execute.hpp>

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

void apply_moves(Kernels const& kernels, GridState const& grid, std::vector<Move> const& moves) {
    auto const device = grid.queue->heap().properties;
    if (kernels.launch_moves != nullptr) {
        for (auto next = moves.begin(); next != moves.end();) {
            MoveBatch batch{};
            int count = 0;
            Index most = 1;
            for (; next != moves.end() && count < MoveBatch::capacity; ++next) {
                batch.moves[count++] = *next;
                most = greater(most, product(next->extents));
            }
            // Four points for each thread of the largest, so that the small ones' idle blocks stay few.
            Vec<2> const blocks{ceil_div(most, Index{4} * gpu_block_threads), count};
            kernels.launch_moves(grid, {min(blocks, with_rank<2>(device.max_blocks)), {gpu_block_threads, 1}}, batch,
                                 count);
        }
        return;
    }
    constexpr Index points_per_thread = 8192;
    Index points = 0;
    for (auto const& move : moves)
        points += product(move.extents);
    Index const threads = lesser(device.processors, ceil_div(points, points_per_thread));
    on_threads(kernels, grid, threads, [&](Index thread) {
        for (auto const& move : moves)
            apply_rows(move, thread, threads);
    });
}

Sites sites_on(GridState const& grid) {
    return {.geometry = grid.geometry, .step_number = grid.step};
}

std::vector<SiteArgument> bind_scalars(StageState const& formula) {
    std::vector<SiteArgument> slots;
    slots.reserve(formula.arguments.size());
    for (auto const& argument : formula.arguments)
        slots.push_back({.data = argument.scalar ? argument.scalar->data : nullptr, .number = argument.number});
    return slots;
}

void evaluate_formula(Kernels const& kernels, StageState const& formula, std::vector<SiteArgument> const& slots,
                      Sites const& sites) {
    if (kernels.launch_tiles == nullptr) {
        HeldTraps const as_on_a_gpu;
        return formula.code.evaluate(formula, slots.data(), sites);
    }
    for_tiles(kernels, *formula.grid, sites.box, 0, [&](Box<3> const& tile) {
        auto part = sites;
        part.box = tile;
        if (FloatMode::of_this_thread().traps() != 0)
            evaluate_with_held_traps(formula, slots.data(), part);
        else
            formula.code.evaluate(formula, slots.data(), part);
    });
}

} // namespace suri::detail
