// The CPU's sweep, in which one thread goes through the rows of a box, a SIMD register at a time.
#pragma once

#include <suri/sweep/point.hpp>
#include <suri/sweep/prefetch.hpp>

namespace suri::detail {

template <class S>
class RowSweep {
public:
    /// Computes the stage's points in `box`.
    static void run(StageState const& stage, Box<3> const& box, SweepOptions const& options) {
        // This is not const, because g++ 12 leaves a const object in memory and reloads it in the loop.
        Binding<S> binding(stage, options);
        binding.fetch_scalars();
        bool const streaming = options.streaming;
        auto core = intersection(box, stage.core);
        auto [lo, hi] = box;
        // A cache line that gets both streamed and ordinary stores is far slower than a line that gets only one kind.
        Index const alignment = streaming && !large ? greater(width, 64 / int{sizeof(typename S::Precision)}) : width;
        Span packs{(core.lo[0] + alignment - 1) & -alignment, core.hi[0] & -alignment};

        for (Index z = lo[2]; z < hi[2];) {
            bool const z_in_core = z >= core.lo[2] && z < core.hi[2];
            int const planes = two_layers && S::rank == 3 && z_in_core && z + 1 < core.hi[2] ? 2 : 1;
            for (Index y = lo[1]; y < hi[1];) {
                bool const in_core = z_in_core && y >= core.lo[1] && y < core.hi[1];
                int const rows = two_layers && S::rank == 2 && in_core && y + 1 < core.hi[1] ? 2 : 1;
                if constexpr (large)
                    sweep_large_row(binding, {lo[0], hi[0]}, in_core ? packs : Span{}, y, z);
                else
                    sweep_rows(binding, {lo[0], hi[0]}, in_core ? packs : Span{}, y, z, rows * planes, streaming);
                y += rows;
            }
            z += planes;
        }
    }

    /// Computes the cached terms in `box`, and up to a pack beyond the ends of its rows.
    static void fill_cache(StageState const& stage, Box<3> const& box, SweepOptions const& options) {
        Binding<S> binding(stage, options);
        binding.fetch_scalars();
        auto [lo, hi] = box;
        for (Index z = lo[2]; z < hi[2]; ++z) {
            Index y = lo[1];
            if constexpr (S::rank == 2 && !large)
                for (; y + 3 <= hi[1]; y += 3)
                    fill_rows<3>(binding, {lo[0], hi[0]}, y, z);
            for (; y < hi[1]; ++y)
                fill_rows<1>(binding, {lo[0], hi[0]}, y, z);
        }
    }

private:
    struct Span {
        Index first = 0;
        Index last = 0;
    };

    static constexpr int width = native_width<typename S::Precision>;
    static constexpr int reads = footprint_of<S>.count;
    /// A large stencil is slow to compile, so its code is instantiated only once.
    static constexpr bool large = footprint_of<S>.large();
    /// A stencil with few reads is bound by the caches, so it computes two layers of the last axis at once (unroll and
    /// jam).
    static constexpr bool two_layers = reads <= 20 && footprint_of<S>.fields_read() <= 4 && S::rank > 1 && !large;
    /// The hardware stops prefetching at the end of a page, and loses track when there are many streams.
    static constexpr int prefetch_bytes = footprint_of<S>.fields_read() <= 4 ? 2048 : 512;

    /// A stencil with cached terms goes over each box twice. Each time, it prefetches every other cache line of the
    /// next box, so that the memory is never idle.
    SURI_ALWAYS_INLINE static void prefetch_half(Binding<S> const& binding, Vec<3> at, int half) {
        constexpr Index two_lines = 128 / sizeof(typename S::Precision);
        at[0] &= ~(two_lines - 1);
        prefetch_inputs(binding, at, chunk_row_bytes + 64 * half);
    }

    SURI_ALWAYS_INLINE static void prefetch_ahead(Binding<S> const& binding, Vec<3> const& at) {
        if constexpr (footprint_of<S>.cached > 0)
            prefetch_half(binding, at, 0);
        else
            prefetch_inputs(binding, at, prefetch_bytes);
    }

    template <int Rows>
    SURI_ALWAYS_INLINE static void fill_rows(Binding<S> const& binding, Span row, Index y, Index z) {
        ToScratch sink;
        for (Index x = row.first; x < row.last; x += width) {
            for (int layer = 0; layer < Rows; ++layer)
                prefetch_half(binding, {x, y + layer, z}, 1);
            compute_layers<S, width, Rows, false, Caching::fills>(binding, sink, x, y, z);
        }
    }

    /// Sweeps one row in each of `layers` layers. `packs` is the aligned part of the row in which every output is
    /// written.
    SURI_ALWAYS_INLINE static void sweep_rows(Binding<S> const& binding, Span row, Span packs, Index y, Index z,
                                              int layers, bool streaming) {
        ToScratch sink;
        for (Index x = row.first; x < row.last;) {
            if (x == packs.first && x < packs.last) {
                if (two_layers && layers == 1)
                    sweep_packs<1, false>(binding, packs, y, z);
                else if (streaming)
                    sweep_packs<two_layers ? 2 : 1, true>(binding, packs, y, z);
                else
                    sweep_packs<two_layers ? 2 : 1, false>(binding, packs, y, z);
                x = packs.last;
            } else {
                // This stores no lane of another pack, because a field that is updated in place would then be updated
                // twice.
                Index const start = x & ~Index{width - 1};
                Index const end = lesser(start + width, row.last);
                for (int layer = 0; layer < layers; ++layer)
                    Point<S, width>(binding, start, y, z, layer)
                        .store_in_regions(sink, static_cast<int>(x - start), static_cast<int>(end - start),
                                          typename S::Slots{});
                x = end;
            }
        }
    }

    template <int Layers, bool Streaming>
    SURI_ALWAYS_INLINE static void sweep_packs(Binding<S> const& binding, Span packs, Index y, Index z) {
        ToScratch sink;
        for (Index x = packs.first; x < packs.last; x += width) {
            if constexpr (Streaming)
                for (int layer = 0; layer < Layers; ++layer)
                    prefetch_ahead(binding, {x, S::rank == 2 ? y + layer : y, z + layer});
            compute_layers<S, width, Layers, Streaming>(binding, sink, x, y, z);
        }
    }

    /// Does what `sweep_rows` does for one layer, but inlines the stencil only once.
    SURI_ALWAYS_INLINE static void sweep_large_row(Binding<S> const& binding, Span row, Span packs, Index y, Index z) {
        ToScratch sink;
        for (Index x = row.first / width * width; x < row.last; x += width) {
            prefetch_ahead(binding, {x, y, z});
            Point<S, width> point(binding, x, y, z);
            if (x >= packs.first && x < packs.last) [[likely]]
                point.template store_all<false>(sink, typename S::Slots{});
            else
                point.store_in_regions(sink, static_cast<int>(greater(row.first - x, 0)),
                                       static_cast<int>(lesser(row.last - x, width)), typename S::Slots{});
        }
    }
};

} // namespace suri::detail
