// The GPU sweep: a warp lies along x, so its accesses coalesce, and each thread marches along the last axis.
#pragma once

#include <suri/kernel/elements.hpp>
#include <suri/runtime/launch.hpp>
#include <suri/stencil/point.hpp>

namespace suri::detail {

template <class S>
struct March {
    static constexpr int axis = S::rank - 1;

    /// A thread computes this many points of its column before it stores any. Their loads are then in flight together,
    /// which the memory needs to reach its bandwidth, and neighbours along the column are loaded once.
    static constexpr int unroll = S::rank == 1 || footprint_of<S>.count > 64 ? 1 : footprint_of<S>.count > 24 ? 2 : 4;

    /// `columns` has one position for each `depth` points of `box` along the last axis.
    template <Accelerator A>
    SURI_FN void operator()(A const& acc, Binding<S> const& binding, Box<3> const& box, Box<3> const& core,
                            Vec<3> const& columns, int depth) const {
        elements(acc, columns, [&](Vec<3> at) SURI_ALWAYS_INLINE {
            at[axis] *= depth;
            Index const end = lesser(at[axis] + depth, box.hi[axis]);
            at = max(at, Vec<3>(axis == 0 ? box.lo[0] : 0, axis == 1 ? box.lo[1] : 0, axis == 2 ? box.lo[2] : 0));
            if (!box.contains(at))
                return;
            if constexpr (unroll > 1)
                if (core.contains(at))
                    for (Index const last = lesser(end, core.hi[axis]); at[axis] + unroll <= last; at[axis] += unroll)
                        compute<0>(binding, at);
            for (; at[axis] < end; ++at[axis])
                Point<S, 1, true>(binding, at[0], at[1], at[2]).store_in_regions(typename S::Arguments{});
        });
    }

private:
    template <int Ahead>
    SURI_FN static void compute(Binding<S> const& binding, Vec<3> const& at) {
        Point<S, 1, true> point(binding, at[0], at[1], at[2], 1, Ahead);
        if constexpr (Ahead + 1 < unroll)
            compute<Ahead + 1>(binding, at);
        point.template store_all<0>(typename S::Arguments{});
    }
};

/// Queues the whole stage.
template <class S, Backend Acc>
void launch_march(StageState const& stage) {
    constexpr int axis = March<S>::axis;
    constexpr Index blocks_per_processor = 16; // enough that the last, partial wave of blocks matters little
    auto const& queue = queue_of<Acc>(*stage.grid);
    auto const device = properties(queue.device());
    auto const threads = S::rank == 3 ? Vec<3>(32, gpu_block_threads / 32, 1) : Vec<3>(gpu_block_threads, 1, 1);

    // Columns count from point 0, not from the box's corner, so that warps start on aligned addresses.
    auto columns = stage.box.hi;
    int depth = S::rank == 1 ? 1 : 16;
    for (;; depth /= 2) {
        columns[axis] = ceil_div(stage.box.hi[axis], depth);
        if (depth <= March<S>::unroll ||
            product(ceil_div(columns, threads)) >= blocks_per_processor * device.processors)
            break;
    }
    launch(queue, with_rank<3>(cover(columns, threads, device)), March<S>{}, Binding<S>(stage), stage.box, stage.core, columns, depth);
}

} // namespace suri::detail
