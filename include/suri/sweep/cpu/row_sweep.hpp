// The CPU's sweep, in which one thread goes through the rows of a box, a SIMD register at a time.
#pragma once

#include <suri/sweep/cpu/pack_reductions.hpp>
#include <suri/sweep/cpu/replay.hpp>
#include <suri/sweep/prefetch.hpp>

namespace suri::detail {

/// Unless it `Replays` the recorded program, the sweep calls the functor.
template <class S, bool Replays>
class RowSweep {
public:
    static StageCode code() {
        StageCode made{.sweep = &run, .lanes = width, .is_called_as_written = !Replays};
        if constexpr (!footprint_of<S>.cached_offsets.empty())
            made.fill_cache = &fill_cache;
        return made;
    }

private:
    /// Computes the stage's points in `box`.
    static void run(StageState const& stage, Box<3> const& box, SweepOptions const& options) {
        // This is not const, because g++ 12 leaves a const object in memory and reloads it in the loop.
        Binding<S> binding(stage, options);
        binding.fetch_scalars();
        Sink sink(options, box);
        // In this part of the box, every output is written in every lane of every pack. A cache line that gets both
        // streamed and ordinary stores is far slower than a line that gets only one kind.
        auto full = intersection(box, stage.core);
        Index const alignment = options.cache_use == CacheUse::streaming ? greater(width, line) : width;
        full.lo[0] = (full.lo[0] + alignment - 1) & -alignment;
        full.hi[0] &= -alignment;
        if constexpr (large)
            sweep_large(binding, sink, box, full, options.cache_use);
        else
            sweep_small(binding, sink, box, full, options.cache_use);
        sink.finish();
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

    using Sink = PackReductions<S>;

    template <Caching C>
    using RowEvaluator = std::conditional_t<Replays, Replay<S, native_width<typename S::Precision>, C>, DirectCall<S>>;

    struct Span {
        Index first = 0;
        Index last = 0;
    };

    static constexpr int width = native_width<typename S::Precision>;
    static constexpr int line = 64 / int{sizeof(typename S::Precision)};
    /// A wide stencil has more streams than the hardware can follow, or can have under way at once. So unless it is
    /// large too, it always prefetches, and it spreads its prefetches and stores among its arithmetic, since a burst of
    /// them would stall.
    static constexpr bool wide =
        footprint_of<S>.fields_read() + size_of(footprint_of<S>.written) > 16 && footprint_of<S>.cached == 0;
    /// A large stencil is slow to compile, so its code is instantiated only once. A wide one gains enough from its own
    /// loops to be allowed more operations. The sweep that calls the functor is seldom used, so it counts as large.
    static constexpr bool large = !Replays || footprint_of<S>.large(wide ? 800 : 400);
    /// A stencil with few reads is bound by the caches, so it computes two layers of the last axis at once (unroll and
    /// jam).
    static constexpr int jammed =
        footprint_of<S>.field_reads <= 20 && footprint_of<S>.fields_read() <= 4 && S::rank > 1 && !wide ? 2 : 1;
    /// A light stencil has one loop that prefetches and one that does not, since a test would cost it up to a tenth.
    static constexpr bool light = footprint_of<S>.field_reads <= 24 && !footprint_of<S>.large(100) && !wide;
    /// The hardware stops prefetching at the end of a page. A few streams that come from memory look far beyond it.
    static constexpr int near_bytes = 512;
    static constexpr int far_bytes = footprint_of<S>.fields_read() <= 4 ? 2048 : near_bytes;

    /// Evaluates one row in each of `Count` successive layers of the last axis.
    template <int Count, Caching C = Caching::reads, int Ahead = 0>
    struct Layers {
        SURI_ALWAYS_INLINE Layers(Binding<S> const& binding, Index y, Index z)
            : evaluate(binding, y, z, Ahead), later(binding, y, z) {}

        /// Stores nothing until all layers are computed, so that the values that they all read are loaded once.
        template <bool Streaming>
        SURI_ALWAYS_INLINE void compute(Binding<S> const& binding, auto& sink, Index x, Index y, Index z) const {
            Point<S, width, C> point(binding, x, y, z, Ahead);
            evaluate(point);
            if constexpr (Ahead + 1 < Count)
                later.template compute<Streaming>(binding, sink, x, y, z);
            point.template store_all<Streaming>(sink, typename S::Slots{});
        }

        struct NoLayer {
            SURI_ALWAYS_INLINE NoLayer(Binding<S> const& /*binding*/, Index /*y*/, Index /*z*/) {}
        };

        RowEvaluator<C> evaluate;
        std::conditional_t<Ahead + 1 < Count, Layers<Count, C, Ahead + 1>, NoLayer> later;
    };

    /// A stencil with cached terms goes over each box twice. Each time, it prefetches every other cache line of the
    /// next box, so that the memory is never idle.
    SURI_ALWAYS_INLINE static void prefetch_half(Binding<S> const& binding, Vec<3> at, int half) {
        if ((at[0] & (2 * line - 1)) < width)
            prefetch_inputs(binding, at, chunk_row_bytes + 64 * half);
    }

    SURI_ALWAYS_INLINE static void prefetch_ahead(Binding<S> const& binding, Vec<3> const& at, bool streaming) {
        if constexpr (footprint_of<S>.cached > 0)
            prefetch_half(binding, at, 0);
        else
            prefetch_inputs(binding, at, streaming ? far_bytes : near_bytes);
        if (!streaming)
            prefetch_outputs(binding, at, near_bytes);
    }

    template <int Rows>
    SURI_ALWAYS_INLINE static void fill_rows(Binding<S> const& binding, Span row, Index y, Index z) {
        Layers<Rows, Caching::fills> layers(binding, y, z);
        for (Index x = row.first; x < row.last; x += width) {
            for (int layer = 0; layer < Rows; ++layer)
                prefetch_half(binding, {x, y + layer, z}, 1);
            layers.template compute<false>(binding, layers, x, y, z);
        }
    }

    /// Goes through the box in strips of rows. The loops over a strip's full packs test nothing, which short rows need,
    /// and the strip is still in cache when the ends of its rows follow.
    SURI_ALWAYS_INLINE static void sweep_small(Binding<S> const& binding, Sink& sink, Box<3> box, Box<3> full,
                                               CacheUse use) {
        constexpr Index strip_points = 2048;
        bool const has_ends = full.lo[0] != box.lo[0] || full.hi[0] != box.hi[0];
        Index const rows = has_ends ? (strip_points / greater(box.hi[0] - box.lo[0], 1) + 2) & ~Index{1} : overflow / 4;
        Span const packs{full.lo[0], full.hi[0]};
        for (Index z = box.lo[2]; z < box.hi[2];) {
            bool const has_packs = packs.first < packs.last && z >= full.lo[2] && z < full.hi[2];
            Index const planes = S::rank == 3 && has_packs && z + 1 < full.hi[2] ? jammed : 1;
            for (Index y = box.lo[1]; y < box.hi[1];) {
                bool const in_full = has_packs && y >= full.lo[1] && y < full.hi[1];
                Index const limit = in_full ? full.hi[1] : has_packs && y < full.lo[1] ? full.lo[1] : box.hi[1];
                Index end = lesser(lesser(y + rows, limit), box.hi[1]);
                if (S::rank == 2 && in_full && end - y > 1)
                    end -= (end - y) % jammed;
                if (in_full) {
                    if (jammed > 1 && (S::rank == 2 ? end - y : planes) == 1)
                        sweep_packs<1, false>(binding, sink, packs, {y, end}, z, false);
                    else if (use == CacheUse::streaming)
                        sweep_packs<jammed, true>(binding, sink, packs, {y, end}, z, true);
                    else if (light && use == CacheUse::prefetching)
                        sweep_packs<jammed, false>(binding, sink, packs, {y, end}, z, true);
                    else
                        sweep_packs<jammed, false>(binding, sink, packs, {y, end}, z,
                                                   !light && use == CacheUse::prefetching);
                }
                if (has_ends || !in_full)
                    for (Index plane = z; plane < z + planes; ++plane)
                        sweep_ends(binding, sink, {box.lo[0], box.hi[0]}, in_full ? packs : Span{}, {y, end}, plane);
                y = end;
            }
            z += planes;
        }
    }

    template <int Count, bool Streaming>
    SURI_ALWAYS_INLINE static void sweep_packs(Binding<S> const& binding, Sink& sink, Span packs, Span rows, Index z,
                                               bool prefetches) {
        for (Index y = rows.first; y < rows.last; y += S::rank == 2 ? Count : 1) {
            Layers<Count> layers(binding, y, z);
            Index x = packs.first;
            do {
                if constexpr (wide) {
                    compute_wide<Streaming>(binding, layers.evaluate, sink, {x, y, z});
                } else {
                    if (prefetches)
                        for (int layer = 0; layer < Count; ++layer)
                            prefetch_ahead(binding, {x, S::rank == 2 ? y + layer : y, z + layer}, Streaming);
                    layers.template compute<Streaming>(binding, sink, x, y, z);
                }
                x += width;
            } while (x < packs.last);
        }
    }

    template <bool Streaming>
    SURI_ALWAYS_INLINE static void compute_wide(Binding<S> const& binding, auto const& evaluate, Sink& sink,
                                                Vec<3> at) {
        Point<S, width> point(binding, at[0], at[1], at[2]);
        auto const prefetch = [&](auto slot) SURI_ALWAYS_INLINE {
            prefetch_input<S, slot>(binding, at, near_bytes);
            if constexpr (!Streaming)
                prefetch_output<S, slot>(binding, at, near_bytes);
        };
        evaluate(point, prefetch,
                 [&](auto slot) SURI_ALWAYS_INLINE { point.template store_one<slot, Streaming>(sink); });
    }

    /// Computes what lies outside `packs` in each of the rows. It stores no lane of another pack, because a field that
    /// is updated in place would then be updated twice.
    SURI_ALWAYS_INLINE static void sweep_ends(Binding<S> const& binding, Sink& sink, Span row, Span packs, Span rows,
                                              Index z) {
        for (Index y = rows.first; y < rows.last; ++y) {
            RowEvaluator<Caching::reads> evaluate(binding, y, z, 0);
            for (Index x = row.first & -width; x < row.last; x += width) {
                if (x == packs.first && x < packs.last) {
                    x = packs.last - width;
                    continue;
                }
                Point<S, width> point(binding, x, y, z);
                evaluate(point);
                store_end(point, sink, row, x);
            }
        }
    }

    SURI_ALWAYS_INLINE static void store_end(Point<S, width> const& point, Sink& sink, Span row, Index x) {
        point.store_in_regions(sink, static_cast<int>(greater(row.first - x, 0)),
                               static_cast<int>(lesser(row.last - x, width)), typename S::Slots{});
    }

    /// Does what `sweep_small` does, but inlines the stencil only once.
    SURI_ALWAYS_INLINE static void sweep_large(Binding<S> const& binding, Sink& sink, Box<3> box, Box<3> full,
                                               CacheUse use) {
        for (Index z = box.lo[2]; z < box.hi[2]; ++z) {
            for (Index y = box.lo[1]; y < box.hi[1]; ++y) {
                bool const in_full = y >= full.lo[1] && y < full.hi[1] && z >= full.lo[2] && z < full.hi[2];
                Span const packs = in_full ? Span{full.lo[0], full.hi[0]} : Span{};
                RowEvaluator<Caching::reads> evaluate(binding, y, z, 0);
                for (Index x = box.lo[0] & -width; x < box.hi[0]; x += width) {
                    if (use != CacheUse::plain)
                        prefetch_ahead(binding, {x, y, z}, use == CacheUse::streaming);
                    Point<S, width> point(binding, x, y, z);
                    evaluate(point);
                    if (x < packs.first || x >= packs.last) [[unlikely]]
                        store_end(point, sink, {box.lo[0], box.hi[0]}, x);
                    else if (use == CacheUse::streaming)
                        point.template store_all<true>(sink, typename S::Slots{});
                    else
                        point.template store_all<false>(sink, typename S::Slots{});
                }
            }
        }
    }
};

/// Returns the CPU's code for a stencil. The compiler evaluates the condition, and drops the sweep that is not needed.
template <class S>
StageCode row_sweep_code() {
    constexpr bool caches = !footprint_of<S>.cached_offsets.empty();
    if constexpr (can_replay<S, false> && can_replay<S, caches>) {
        if (records_alike<S, false>() && (!caches || records_alike<S, caches>()))
            return RowSweep<S, true>::code();
        else // NOLINT(readability-else-after-return): a compiler drops only the branch of an `if` at once
            return RowSweep<S, false>::code();
    } else {
        return RowSweep<S, false>::code();
    }
}

} // namespace suri::detail
