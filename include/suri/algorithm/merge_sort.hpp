// This stable sort works on any backend and with any order. A sorting network first sorts short runs, and each later
// pass merges pairs of runs.
#pragma once

#include <suri/algorithm/operand.hpp>
#include <suri/kernel/elements.hpp>

namespace suri::detail {

/// This is the type of the values in a sort that has only keys.
struct KeysOnly {};

/// Points to an array of keys, and to the array of their values.
template <class K, class V>
struct Pairs {
    SURI_FN void set(Index to, Pairs const& source, Index from) const {
        keys[to] = source.keys[from];
        if constexpr (!std::same_as<V, KeysOnly>)
            values[to] = source.values[from];
    }

    K* keys;
    V* values;
};

/// A sort moves the data back and forth between side 0, the caller's arrays, and side 1, scratch of the same size.
template <class K, class V>
struct SortSides {
    SURI_FN Pairs<K, V> side(int number) const { return {keys[number], values[number]}; }

    K* keys[2];
    V* values[2];
    Index count;
    int sorted = 0; ///< This side holds the result of the latest pass.
};

inline constexpr Index first_run = 4;

/// Sorts each short run in [first, last) by odd-even transposition, and writes it to `to`.
template <class K, class V, class Before>
SURI_FN void sort_runs(Pairs<K, V> to, Pairs<K, V> from, Index first, Index last, Before const& before) {
    for (; first < last; first += first_run) {
        Index const end = lesser(first + first_run, last);
        Index order[first_run];
        for (Index i = 0; i < first_run; ++i)
            order[i] = first + i;
        // Neighbours are swapped only if they are out of order, which keeps the sort stable.
        for (Index round = 0; round < first_run; ++round) {
            for (Index i = round % 2; i + 1 < first_run; i += 2) {
                bool const swaps = first + i + 1 < end && before(from.keys[order[i + 1]], from.keys[order[i]]);
                Index const change = (order[i] ^ order[i + 1]) & -Index{swaps};
                order[i] ^= change;
                order[i + 1] ^= change;
            }
        }
        for (Index i = 0; i < first_run; ++i)
            if (first + i < end)
                to.set(first + i, from, order[i]);
    }
}

/// Merges two neighbouring runs, [left, middle) and [middle, end).
template <class K, class V, class Before>
struct Merge {
    /// Holds the index of the next element of the left run, `a`, and of the right run, `b`.
    struct Cursor {
        Index a;
        Index b;
    };

    SURI_FN Cursor seek(Index position) const {
        Index lo = greater(left, position - (end - middle));
        Index hi = lesser(position, middle);
        while (lo < hi) {
            Index const a = lo + (hi - lo) / 2;
            if (before(from.keys[middle + (position - a) - 1], from.keys[a]))
                hi = a;
            else
                lo = a + 1;
        }
        return {lo, middle + position - lo};
    }

    /// Writes one element of the output. Neither run may be at its end.
    SURI_FN void step(Cursor& at) const {
        Index const right = before(from.keys[at.b], from.keys[at.a]) ? 1 : 0;
        to.set(at.a + at.b - middle, from, at.a + ((at.b - at.a) & -right));
        at.a += 1 - right;
        at.b += right;
    }

    SURI_FN void finish(Cursor at, Index position) const {
        while (at.a + at.b - middle < position && at.a < middle && at.b < end)
            step(at);
        Index rest = at.a < middle ? at.a : at.b;
        for (Index i = at.a + at.b - middle; i < position; ++i)
            to.set(i, from, rest++);
    }

    /// Writes [first, last) of the output. Each step depends on the one before, so `Interleaved` merges the two halves
    /// of a long range side by side, which lets the processor overlap their steps.
    template <bool Interleaved>
    SURI_FN void write(Index first, Index last) const {
        Cursor low = seek(first);
        if (!Interleaved || last - first < 128)
            return finish(low, last);
        Index const half = first + (last - first) / 2;
        Cursor high = seek(half);
        for (Index i = first; i < half && high.a < middle && high.b < end && low.a < middle && low.b < end; ++i) {
            step(low);
            step(high);
        }
        finish(low, half);
        finish(high, last);
    }

    Pairs<K, V> to;
    Pairs<K, V> from;
    Index left;
    Index middle;
    Index end;
    Before const& before;
};

/// Writes [first, last) of the output of the pass that merges runs of `run` elements.
template <bool Interleaved, class K, class V, class Before>
SURI_FN void merge_runs(SortSides<K, V> const& sides, Index run, Index first, Index last, Before const& before) {
    for (Index left = first & -(2 * run); left < last; left += 2 * run) {
        Index const end = lesser(left + 2 * run, sides.count);
        Merge<K, V, Before> const merge{
            sides.side(1 - sides.sorted), sides.side(sides.sorted), left, lesser(left + run, end), end, before};
        merge.template write<Interleaved>(greater(left, first), lesser(end, last));
    }
}

/// Each thread takes `grain` elements. If `run` is 0, it sorts them completely, which on a CPU happens in the cache.
/// Otherwise it writes its part of the pass that merges runs of that length.
struct MergeSort {
    template <Accelerator A, class K, class V, class Before>
    SURI_FN void operator()(A const& acc, SortSides<K, V> sides, Index grain, Index run, Before const& before) const {
        for (Index const part : elements(acc, ceil_div(sides.count, grain))) {
            Index const first = part * grain;
            Index const last = lesser(first + grain, sides.count);
            auto own = sides;
            if (run == 0) {
                sort_runs(own.side(1), own.side(0), first, last, before);
                own.sorted = 1;
            }
            for (Index each = run == 0 ? first_run : run; each < (run == 0 ? grain : 2 * run); each *= 2) {
                merge_runs<A::shape == Shape::cpu>(own, each, first, last, before);
                own.sorted = 1 - own.sorted;
            }
        }
    }
};

template <class Acc, class K, class V, class Before>
void merge_sort(Queue<Acc> const& queue, SortSides<K, V>& sides, Before const& before) {
    constexpr Index grain = Acc::shape == Shape::gpu ? 8 : 8192;
    Index const parts = ceil_div(sides.count, grain);
    launch(queue, parts, MergeSort{}, sides, grain, Index{0}, before);
    for (Index run = first_run; run <= grain; run *= 2)
        sides.sorted = 1 - sides.sorted;
    for (Index run = grain; run < sides.count; run *= 2, sides.sorted = 1 - sides.sorted)
        launch(queue, parts, MergeSort{}, sides, grain, run, before);
}

} // namespace suri::detail
