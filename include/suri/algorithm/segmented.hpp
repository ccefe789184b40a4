// Segment `s` of an array holds the elements from `offsets[s]` to `offsets[s + 1] - 1`. The offsets must not decrease,
// and must lie within the array. A kernel checks that, and so a mistake fails as `SURI_REQUIRE` does.
#pragma once

#include <suri/algorithm/permute.hpp>
#include <suri/algorithm/search.hpp>
#include <suri/algorithm/select.hpp>
#include <suri/kernel/debug.hpp>
#include <suri/memory/fill.hpp>

namespace suri {
namespace detail {

template <class Offsets>
concept SegmentOffsets = Flat<Offsets> && Integer<ElementOf<Offsets>>;

template <class A, class Offsets>
SURI_FN Box<1> segment_of(A const& acc, Offsets const& offsets, Index segment, Index size) {
    auto const first = static_cast<Index>(offsets[segment]);
    auto const last = static_cast<Index>(offsets[segment + 1]);
    bool const offsets_ascend_within_the_array = 0 <= first && first <= last && last <= size;
    SURI_REQUIRE(acc, offsets_ascend_within_the_array);
    return {first, last};
}

/// A block, or with `ByBlocks` false a thread, reduces one segment at a time, in the order of its elements. Unless
/// `has_init` is true, no segment is empty.
template <class T, bool ByBlocks>
struct ReduceSegments {
    static constexpr LaunchBounds launch_bounds{.max_threads = 256};
    static constexpr auto label = "segmented_reduce";

    template <Accelerator A, class Out, class In, class Offsets, class Op>
    SURI_FN void operator()(A const& acc, Out out, In in, Offsets offsets, T init, bool has_init, Op const& op) const {
        // This returns the total of the elements from `first` to `last - 1`, of which there is at least one.
        auto const total_of = [&](Index first, Index last) SURI_ALWAYS_INLINE {
            auto total = static_cast<T>(in[first]);
            for (Index i = first + 1; i < last; ++i)
                total = op(total, static_cast<T>(in[i]));
            return total;
        };
        if constexpr (ByBlocks) {
            // A thread takes this many neighbouring elements at a time, because they share a sector of the cache.
            constexpr Index items = 8;
            for (Index segment = index<Grid, Blocks>(acc); segment < out.size(); segment += extent<Grid, Blocks>(acc)) {
                Box<1> const box = segment_of(acc, offsets, segment, in.size());
                T total = init;
                for (Index tile = box.lo; tile < box.hi[0]; tile += items * block_size(acc)) {
                    Index const first = lesser(tile + items * thread_number(acc), box.hi[0] - 1);
                    auto const busy = static_cast<int>(lesser(ceil_div(box.hi[0] - tile, items), block_size(acc)));
                    T const part =
                        reduce_first_threads(acc, total_of(first, lesser(first + items, box.hi[0])), op, busy);
                    total = has_init || tile > box.lo[0] ? T(op(total, part)) : part;
                }
                if (thread_number(acc) == 0)
                    out[segment] = total;
            }
        } else {
            for (Index const segment : elements(acc, out.extents())) {
                Box<1> const box = segment_of(acc, offsets, segment, in.size());
                T const part = box.empty() ? init : total_of(box.lo, box.hi);
                out[segment] = has_init && !box.empty() ? T(op(init, part)) : part;
            }
        }
    }
};

template <class Acc, class Out, class In, class Offsets, class T, class Op>
void reduce_segments(Queue<Acc> const& queue, Out const& out, In const& in, Offsets const& offsets, T const& init,
                     bool has_init, Op const& op) {
    if constexpr (Acc::shape == Shape::gpu) {
        if (Index const mean = in.size() / greater(out.size(), 1); mean >= 64) {
            WorkDiv<1> const division{.blocks = lesser(out.size(), 1 << 16), .threads = mean >= 2048 ? 256 : 64};
            return launch(queue, division, ReduceSegments<T, true>{}, out, in, offsets, init, has_init, op);
        }
    }
    launch(queue, out.extents(), ReduceSegments<T, false>{}, out, in, offsets, init, has_init, op);
}

/// Each thread sorts whole segments, and leaves them on side 0.
struct SortSegments {
    static constexpr auto label = "segmented_sort";

    template <Accelerator A, class K, class V, class Offsets, class Before>
    SURI_FN void operator()(A const& acc, SortSides<K, V> all, Offsets offsets, Before const& before) const {
        for (Index const segment : elements(acc, offsets.size() - 1)) {
            Box<1> const box = segment_of(acc, offsets, segment, all.count);
            Index const first = box.lo;
            SortSides<K, V> own{{all.keys[0] + first, all.keys[1] + first},
                                {all.values[0] + first, all.values[1] + first},
                                box.hi[0] - first,
                                1};
            sort_runs(own.side(1), own.side(0), 0, own.count, before);
            for (Index run = first_run; run < own.count; run *= 2, own.sorted = 1 - own.sorted)
                merge_runs<true>(own, run, 0, own.count, before);
            for (Index i = 0; own.sorted == 1 && i < own.count; ++i)
                own.side(0).set(i, own.side(1), i);
        }
    }
};

/// Gives each element the position at which its segment starts. An element outside all segments gets its own position.
struct FindSegments {
    static constexpr auto label = "segmented_sort";

    template <Accelerator A, class Starts, class Order, class Offsets>
    SURI_FN void operator()(A const& acc, Starts starts, Order order, Offsets offsets) const {
        for (Index const segment : elements(acc, offsets.size() - 1))
            segment_of(acc, offsets, segment, starts.size());
        for (Index const i : elements(acc, starts.extents())) {
            Index const position = order[i];
            Index const after =
                partition_point(offsets, [&](auto offset) { return static_cast<Index>(offset) <= position; });
            starts[i] = after == 0 || after == offsets.size() ? position : static_cast<Index>(offsets[after - 1]);
        }
    }
};

template <class Acc, class K, class Offsets, class Before>
void order_segments(Queue<Acc> const& queue, Buffer<K, 1, Acc> const& keys, Buffer<Index, 1, Acc> const& order,
                    Offsets const& offsets, Before const& before) {
    if constexpr (Acc::shape == Shape::cpu) {
        auto const other_keys = scratch<K>(queue, keys.size());
        auto const other_order = scratch<Index>(queue, keys.size());
        SortSides<K, Index> const sides{
            {keys.data(), other_keys.data()}, {order.data(), other_order.data()}, keys.size()};
        launch(queue, offsets.size() - 1, SortSegments{}, sides, offsets, total_order<K>(before));
    } else {
        // Two stable sorts of the whole array keep a GPU busy whatever the lengths of the segments, and can be radix
        // sorts.
        auto const sorted_keys = scratch<K>(queue, keys.size());
        auto const starts = scratch<Index>(queue, keys.size());
        copy(queue, sorted_keys, keys);
        sort_arrays(queue, sorted_keys, order, before);
        launch(queue, greater(keys.size(), 1), FindSegments{}, starts, order, offsets);
        sort_arrays(queue, starts, order, Less{});
        copy(queue, keys, gathered(queue, keys, order));
    }
}

} // namespace detail

/// Queues work that sets `out[s]` to the total of `init` and the elements of segment `s`. `offsets` has one more
/// element than `out`.
template <Backend Acc, ArrayOn<Acc> Out, ArrayOn<Acc> In, ArrayOn<Acc> Offsets,
          Combines<detail::ElementOf<Out>> Op = Plus>
    requires detail::Writable<Out> && detail::Flat<Out> && detail::Flat<In> && detail::SegmentOffsets<Offsets>
void segmented_reduce(Queue<Acc> const& queue, Out&& out, In&& in, Offsets&& offsets, detail::ElementOf<Out> init = {},
                      Op const& op = {}) {
    if (Index const given = make_view(offsets).size(), needed = make_view(out).size() + 1; given != needed)
        detail::fail(detail::Pieces{"segmented_reduce: there are ", given, " offsets, but the output's ", needed - 1,
                                    " segments need ", needed, "; the last offset is the end of the last segment"});
    detail::reduce_segments(queue, detail::operand(out), detail::operand(in), detail::operand(offsets), init, true, op);
}

/// Queues a stable sort of each segment. Any arrays of values move with their keys, and the last argument may be the
/// order, as for `sort_by_key`.
template <Backend Acc, ArrayOn<Acc> Keys, ArrayOn<Acc> Offsets, class... Rest>
    requires detail::Writable<Keys> && detail::Flat<Keys> && detail::SegmentOffsets<Offsets> &&
             ((detail::SortValues<Rest, Acc> || detail::Compares<Rest, Keys>) && ...)
void segmented_sort(Queue<Acc> const& queue, Keys&& keys, Offsets&& offsets, Rest&&... rest) {
    if (make_view(offsets).size() < 1)
        detail::fail(detail::Pieces{
            "segmented_sort: there are no offsets; give the start of each segment, and the end of the last"});
    auto const sort = [&](auto const& before, auto&... values) {
        auto const find_order = [&](auto const& own_keys, auto const& order) {
            detail::order_segments(queue, own_keys, order, detail::operand(offsets), before);
        };
        detail::sort_by_order("segmented_sort", queue, find_order, detail::operand(keys), values...);
    };
    if constexpr (sizeof...(Rest) == 0)
        sort(Less{});
    else
        detail::with_order_last<Keys>(sort, rest...);
}

/// For each run of equal neighbouring keys, writes its first key and the total of its values to the start of the
/// outputs, which may be the inputs. Waits for the queue, and returns the number of runs. Throws, and writes nothing,
/// if an output is too short for them.
template <Backend Acc, ArrayOn<Acc> OutKeys, ArrayOn<Acc> Totals, ArrayOn<Acc> Keys, ArrayOn<Acc> Values,
          Combines<detail::ElementOf<Totals>> Op = Plus, detail::Compares<Keys> Same = Equal>
    requires detail::Writable<OutKeys> && detail::Flat<OutKeys> && detail::Writable<Totals> && detail::Flat<Totals> &&
             detail::Flat<Keys> && detail::Flat<Values> &&
             std::same_as<detail::ElementOf<OutKeys>, detail::ElementOf<Keys>>
Index reduce_by_key(Queue<Acc> const& queue, OutKeys&& out_keys, Totals&& totals, Keys&& keys, Values&& values,
                    Op const& op = {}, Same const& same = {}) {
    using T = detail::ElementOf<Totals>;
    Index const size = detail::common_extents("reduce_by_key", keys, values);
    detail::Selection const runs("reduce_by_key", queue, detail::operand(keys), detail::StartsRun<Same>{same});
    detail::check_room("reduce_by_key", "the output of keys", make_view(out_keys).size(), runs.count);
    detail::check_room("reduce_by_key", "the output of totals", make_view(totals).size(), runs.count);
    auto const offsets = detail::scratch<Index>(queue, runs.count + 1);
    auto const found = detail::scratch<T>(queue, runs.count);
    runs.template move<detail::SelectMode::positions>(offsets);
    fill(queue, subview(offsets, Box<1>{runs.count, runs.count + 1}), size);
    detail::reduce_segments(queue, found, detail::operand(values), offsets, T{}, false, op);
    copy(queue, detail::head(detail::operand(out_keys), runs.count),
         detail::gathered(queue, detail::operand(keys), detail::head(offsets, runs.count)));
    copy(queue, detail::head(detail::operand(totals), runs.count), found);
    wait(queue);
    return runs.count;
}

} // namespace suri
