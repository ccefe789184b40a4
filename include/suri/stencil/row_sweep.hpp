// The CPU sweep: one thread, one box, a vector register at a time.
#pragma once

#include <suri/stencil/point.hpp>

namespace suri::detail {

/// Among the reads of `argument`, the one that meets a row first; its `argument` is -1 if there is none.
template <class S>
constexpr Read leading_read(int argument) {
    Read leader;
    for (auto const& read : footprint_of<S>.reads) {
        auto const [x, y, z] = read.offset;
        if (read.argument == argument &&
            (leader.argument < 0 || z > leader.offset[2] || (z == leader.offset[2] && y > leader.offset[1])))
            leader = read;
    }
    return leader;
}

/// The hardware's prefetchers stop at the end of a page, and lose track among many streams.
template <class S, int A, class P>
SURI_ALWAYS_INLINE inline void prefetch_argument(Binding<S> const& binding, P const& point) {
    constexpr Index distance_bytes = 2048;
    if constexpr (constexpr Read leader = leading_read<S>(A); leader.argument >= 0) {
        constexpr int y = leader.offset[1];
        constexpr int z = leader.offset[2];
        auto const* const at = static_cast<typename S::template Element<A> const*>(binding.inputs[A]) +
                               point.template offset<A>(0, y, z);
        __builtin_prefetch(reinterpret_cast<char const*>(at) + distance_bytes);
    }
}

template <class S, class P, int... A>
SURI_ALWAYS_INLINE inline void prefetch(Binding<S> const& binding, P const& point, std::integer_sequence<int, A...>) {
    (prefetch_argument<S, A>(binding, point), ...);
}

/// Whole, aligned packs of one row, in which every output is written.
template <class S, bool Streaming>
SURI_ALWAYS_INLINE inline void sweep_packs(Binding<S> const& binding, Index first, Index last, Index y, Index z) {
    constexpr int width = native_width<typename S::Precision>;
    constexpr ArgumentSet streamed = Streaming ? ~footprint_of<S>.read_in_place() : 0;
    for (Index x = first; x < last; x += width) {
        Point<S, width, true> point(binding, x, y, z);
        if constexpr (Streaming)
            prefetch(binding, point, typename S::Arguments{});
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
