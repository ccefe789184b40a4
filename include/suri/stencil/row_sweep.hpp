// The CPU sweep: one thread, one box, a vector register at a time.
#pragma once

#include <suri/stencil/point.hpp>
#include <suri/stencil/prefetch.hpp>

namespace suri::detail {

/// Whole, aligned packs of one row, in which every output is written.
template <class S, bool Streaming>
SURI_ALWAYS_INLINE inline void sweep_packs(Binding<S> const& binding, Index first, Index last, Index y, Index z) {
    constexpr int width = native_width<typename S::Precision>;
    constexpr ArgumentSet streamed = Streaming ? ~footprint_of<S>.read_in_place() : 0;
    constexpr int prefetch_bytes =
        2048; // the hardware's prefetchers stop at a page's end, and lose track of many streams
    for (Index x = first; x < last; x += width) {
        Point<S, width, true> point(binding, x, y, z);
        if constexpr (Streaming || footprint_of<S>.count <= 16) // few reads wait for the last-level cache too
            prefetch_inputs(binding, {x, y, z}, prefetch_bytes);
        point.template store_all<streamed>(typename S::Arguments{});
    }
}

/// Computes the stage's points in `box`. With `streaming`, for fields far larger than the caches, it prefetches, and
/// writes fields whose old values it does not need past the caches, which saves reading them.
template <class S>
void sweep_rows(StageState const& stage, Box<3> const& box, bool streaming) {
    constexpr int width = native_width<typename S::Precision>;
    // A stencil with more reads is bound by arithmetic, and slow to compile once more.
    constexpr bool can_stream = footprint_of<S>.count <= 128;
    Binding<S> binding(stage); // not const: g++ 12 leaves a const object in memory, and reloads it in the loop

    auto core = intersection(box, stage.core);
    Index const first_full = round_up(core.lo[0], width);
    Index const last_full = core.hi[0] / width * width;
    auto [lo, hi] = box;

    for (Index z = lo[2]; z < hi[2]; ++z) {
        for (Index y = lo[1]; y < hi[1]; ++y) {
            bool const in_core = y >= core.lo[1] && y < core.hi[1] && z >= core.lo[2] && z < core.hi[2];
            for (Index x = lo[0]; x < hi[0];) {
                if (in_core && x == first_full && x < last_full) {
                    if (can_stream && streaming)
                        sweep_packs<S, can_stream>(binding, first_full, last_full, y, z);
                    else
                        sweep_packs<S, false>(binding, first_full, last_full, y, z);
                    x = last_full;
                } else {
                    // Never overlaps another pack, or a field that is updated in place would be updated twice.
                    auto const count = static_cast<int>(lesser(width - (x & (width - 1)), hi[0] - x));
                    Point<S, width, false>(binding, x, y, z, count).store_in_regions(typename S::Arguments{});
                    x += count;
                }
            }
        }
    }
    if (streaming)
        finish_streaming();
}

} // namespace suri::detail
