// The GPU's sweep, which uses 2.5-D blocking. A warp lies along x, so its accesses coalesce, and each thread computes a
// column of points along the last axis.
#pragma once

#include <suri/kernel/hierarchy.hpp>
#include <suri/runtime/launch.hpp>
#include <suri/sweep/gpu/thread_reductions.hpp>
#include <suri/sweep/point.hpp>
#include <suri/sweep/prefetch.hpp>

namespace suri::detail {

template <class S>
struct ColumnSweep {
    static constexpr int axis = S::rank - 1;

    /// A light stencil reads so little that one point at a time makes too few requests to reach the memory's bandwidth.
    static constexpr bool light = footprint_of<S>.fields_read() <= 2 && footprint_of<S>.field_reads <= 12;

    /// A thread computes this many points of its column before it stores any. Their loads are then in flight together,
    /// and neighbours along the column are loaded once.
    static constexpr int unroll = S::rank == 1 || footprint_of<S>.count > 32 || footprint_of<S>.fields_read() > 4 ? 1
                                  : light                                                                         ? 4
                                                                                                                  : 2;

    /// A large stencil computes only one point in each thread, because the addresses that a loop keeps ready would take
    /// registers that the stencil needs.
    static constexpr bool uses_columns = S::rank > 1 && !footprint_of<S>.large();

    /// Without bounds, HIP's compiler allows for blocks of 1024 threads, and gives each only 128 registers.
    static constexpr LaunchBounds launch_bounds{.max_threads = gpu_block_threads, .min_blocks = 0};

    /// Each thread takes `depth` points along the last axis. The launch's first thread starts at `corner`.
    template <Accelerator A>
    SURI_FN void operator()(A const& acc, Binding<S> const& given, Box<3> const& box, Box<3> const& core,
                            Vec<3> const& corner, int depth, Superaccumulator* accumulators) const {
        Vec<3> at = with_rank<3>(with_rank<S::rank>(index<Grid, Threads>(acc)), 0);
        at[axis] *= depth;
        at = at + corner;
        ThreadReductions<S, A> sink(acc, accumulators);
        if (box.contains(at)) {
            int const points = uses_columns ? static_cast<int>(lesser(box.hi[axis] - at[axis], depth)) : 1;
            if constexpr (Binding<S>::has_scalars) {
                auto binding = given;
                binding.fetch_scalars();
                sweep_column(binding, sink, core, at, points);
            } else {
                sweep_column(given, sink, core, at, points);
            }
        }
        sink.finish();
    }

private:
    template <class Sink>
    SURI_FN static void sweep_column(Binding<S> const& binding, Sink& sink, [[maybe_unused]] Box<3> const& core,
                                     Vec<3> at, int left) {
        if constexpr (unroll > 1) {
            if (core.contains(at) && at[axis] + left <= core.hi[axis] && left >= unroll) {
                prefetch_group(binding, at, 0);
                for (; left >= unroll; left -= unroll, at[axis] += unroll) {
                    if (left >= 2 * unroll)
                        prefetch_group(binding, at, unroll);
                    compute_layers<S, 1, unroll>(binding, sink, at[0], at[1], at[2]);
                }
            }
        }
#if SURI_DEVICE_PASS // Few points are left, so unrolling would only add code.
#pragma unroll 1
#endif
        for (; left > 0; --left, ++at[axis])
            Point<S, 1>(binding, at[0], at[1], at[2]).evaluate().store_in_regions(sink, 0, 1, typename S::Slots{});
    }

    /// To save registers, ptxas issues an unrolled group's loads in several batches. After this prefetch, only the
    /// first batch waits for memory.
    SURI_FN static void prefetch_group(Binding<S> const& binding, Vec<3> at, int ahead) {
        at[axis] += ahead;
        for (int i = 0; i < (light ? unroll : 0); ++i, ++at[axis])
            prefetch_inputs(binding, at);
    }
};

/// Queues the sweep of a box that is not empty.
template <class S, Backend Acc>
void launch_column_sweep(StageState const& stage, Box<3> const& box) {
    constexpr int axis = ColumnSweep<S>::axis;
    constexpr Index blocks_per_processor = 16; // With this many, the last, partial wave of blocks matters little.
    auto const& queue = queue_of<Acc>(*stage.grid);
    auto const device = properties(queue.device());
    // If a thread computes only one point, neighbours along the last axis share a cache only if they are in the same
    // block.
    constexpr Index layers = ColumnSweep<S>::uses_columns || S::rank == 1 ? 1 : S::rank == 2 ? 8 : 2;
    auto threads =
        S::rank == 3 ? Vec<3>(32, gpu_block_threads / 32 / layers, 1) : Vec<3>(gpu_block_threads / layers, 1, 1);
    threads[axis] *= layers;

    // Warps start on aligned addresses.
    Vec<3> const corner{axis == 0 ? box.lo[0] : box.lo[0] / 32 * 32, box.lo[1], box.lo[2]};
    auto span = threads; // This is the extent of a block, in points.
    int depth = ColumnSweep<S>::uses_columns ? 16 : 1;
    for (;; depth /= 2) {
        span[axis] = threads[axis] * depth;
        if (depth <= ColumnSweep<S>::unroll ||
            product(ceil_div(box.hi - corner, span)) >= blocks_per_processor * device.processors)
            break;
    }

    // If there are more blocks than the device allows, they take several launches. A loop over them in the kernel would
    // cost registers.
    auto const blocks = ceil_div(box.hi - corner, span);
    auto* const accumulators =
        stage.grid->accumulators ? static_cast<Superaccumulator*>(stage.grid->accumulators->data()) : nullptr;
    Binding<S> const binding(stage, {});
    Vec<3> part;
    do {
        auto const first = part * device.max_blocks;
        launch(queue, WorkDiv<3>{min(blocks - first, device.max_blocks), threads}, ColumnSweep<S>{}, binding, box,
               stage.core, corner + first * span, depth, accumulators);
    } while (advance(part, ceil_div(blocks, device.max_blocks)));
}

template <Backend Acc>
void merge_accumulators(StageState const& stage, void* totals) {
    auto const& queue = queue_of<Acc>(*stage.grid);
    auto* accumulators = static_cast<Superaccumulator*>(stage.grid->accumulators->data());
    Index reductions = 0;
    for (auto const& argument : stage.arguments)
        reductions += argument.role == Role::reduction ? 1 : 0;
    launch(queue, reductions * Superaccumulator::size, MergeAccumulators{}, accumulators, reductions,
           totals != nullptr ? static_cast<Superaccumulator*>(totals) : accumulators,
           Index{totals != nullptr ? 1 : accumulator_copies});
    for (auto const& argument : stage.arguments) {
        if (argument.role != Role::reduction || totals != nullptr)
            continue;
        launch(queue, WorkDiv<1>{}, TakeResult{}, accumulators, argument.reduction, argument.scalar->data);
        accumulators += accumulator_copies;
    }
}

} // namespace suri::detail
