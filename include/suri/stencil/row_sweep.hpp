// The CPU sweep: one thread, one box, a vector register at a time.
#pragma once

#include <suri/stencil/point.hpp>
#include <suri/stencil/prefetch.hpp>

namespace suri::detail {

template <class S>
class RowSweep {
public:
    /// Computes the stage's points in `box`. With `streaming`, for fields far larger than the caches, it prefetches,
    /// and writes fields whose old values it does not need past the caches, which saves reading them.
    static void run(StageState const& stage, Box<3> const& box, bool streaming) {
        Binding<S> binding(stage); // not const: g++ 12 leaves a const object in memory, and reloads it in the loop
        auto core = intersection(box, stage.core);
        auto [lo, hi] = box;
        Span packs{round_up(core.lo[0], width), core.hi[0] / width * width};

        for (Index z = lo[2]; z < hi[2];) {
            bool const z_in_core = z >= core.lo[2] && z < core.hi[2];
            int const planes = pairs && S::rank == 3 && z_in_core && z + 1 < core.hi[2] ? 2 : 1;
            for (Index y = lo[1]; y < hi[1];) {
                bool const in_core = z_in_core && y >= core.lo[1] && y < core.hi[1];
                int const rows = pairs && S::rank == 2 && in_core && y + 1 < core.hi[1] ? 2 : 1;
                sweep_rows(binding, {lo[0], hi[0]}, in_core ? packs : Span{}, y, z, rows * planes, streaming);
                y += rows;
            }
            z += planes;
        }
        if (streaming)
            finish_streaming();
    }

private:
    struct Span {
        Index first = 0;
        Index last = 0;
    };

    static constexpr int width = native_width<typename S::Precision>;
    static constexpr int reads = footprint_of<S>.count;
    /// A stencil of few reads waits for the caches, so it computes two layers of the last axis at once.
    static constexpr bool pairs = reads <= 16 && S::rank > 1;
    /// One of very many is bound by arithmetic, and slow to compile once more.
    static constexpr bool can_stream = reads <= 128;

    /// One row of each of `layers` layers. In `packs`, which is aligned, every output is written.
    SURI_ALWAYS_INLINE static void sweep_rows(Binding<S> const& binding, Span row, Span packs, Index y, Index z,
                                              int layers, bool streaming) {
        for (Index x = row.first; x < row.last;) {
            if (x == packs.first && x < packs.last) {
                if (pairs && layers == 1)
                    sweep_packs<1, false>(binding, packs, y, z);
                else if (can_stream && streaming)
                    sweep_packs<pairs ? 2 : 1, can_stream>(binding, packs, y, z);
                else
                    sweep_packs<pairs ? 2 : 1, false>(binding, packs, y, z);
                x = packs.last;
            } else {
                // Never overlaps another pack, or a field that is updated in place would be updated twice.
                auto const count = static_cast<int>(lesser(width - (x & (width - 1)), row.last - x));
                for (int layer = 0; layer < layers; ++layer)
                    Point<S, width, false>(binding, x, y, z, count, layer).store_in_regions(typename S::Arguments{});
                x += count;
            }
        }
    }

    template <int Layers, bool Streaming>
    SURI_ALWAYS_INLINE static void sweep_packs(Binding<S> const& binding, Span packs, Index y, Index z) {
        constexpr ArgumentSet streamed = Streaming ? ~footprint_of<S>.read_in_place() : 0;
        constexpr int prefetch_bytes = 2048; // the hardware stops at a page's end, and loses track of many streams
        for (Index x = packs.first; x < packs.last; x += width) {
            if constexpr (Streaming)
                for (int layer = 0; layer < Layers; ++layer)
                    prefetch_inputs(binding, {x, S::rank == 2 ? y + layer : y, z + layer}, prefetch_bytes);
            compute_layers<S, width, Layers, streamed>(binding, x, y, z);
        }
    }
};

} // namespace suri::detail
