// Shares moves among a CPU's threads, or launches them in lists on a GPU.

#include <suri/grid/boxes.hpp>
#include <suri/run/cpu/threads.hpp>
#include <suri/run/halos/apply_moves.hpp>

namespace suri::detail {

void apply_moves(Kernels const& kernels, GridState const& grid, std::vector<Move> const& moves) {
    auto const device = grid.queue->heap().properties;
    if (grid.is_gpu()) {
        for (auto next = moves.begin(); next != moves.end();) {
            MoveList list{};
            int count = 0;
            Index most = 1;
            for (; next != moves.end() && count < MoveList::capacity; ++next) {
                list.moves[count++] = *next;
                most = greater(most, product(next->extents));
            }
            // Each thread takes four points of the largest move, so that the small moves leave few blocks idle.
            Vec<2> const blocks{ceil_div(most, Index{4} * gpu_block_threads), count};
            kernels.launch_moves(grid, {min(blocks, with_rank<2>(device.max_blocks)), {gpu_block_threads, 1}}, list,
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

void zero_outside(Kernels const& kernels, FieldState const& field, Box<3> const& box) {
    std::vector<Move> moves;
    for (auto const& part : boxes_around(field.stored(), box))
        moves.push_back(Move::of(Move::Kind::zero, field.type, field.bytes(part), field.bytes(part)));
    apply_moves(kernels, *field.grid, moves);
}

} // namespace suri::detail
