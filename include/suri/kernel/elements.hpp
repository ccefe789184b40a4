// `elements` visits the calling thread's share of the positions within some extents. Whatever the work division, the
// threads of a launch together visit each position once. A CPU thread gets one contiguous box. On a GPU, neighbouring
// threads get neighbouring positions.
#pragma once

#include <suri/kernel/checked_view.hpp>
#include <suri/kernel/hierarchy.hpp>
#include <suri/simd/pack.hpp>

namespace suri {
namespace detail {

/// On each axis, the range holds the positions `first`, `first + step`, ... that lie below `last`.
template <int N, class Idx>
struct IndexRange {
    Vec<N, Idx> first;
    Vec<N, Idx> last;
    Vec<N, Idx> step;
};

template <Accelerator A, Integer J>
SURI_FN auto thread_range(A const& acc, Vec<A::rank, J> const& extents) {
    // `launch` has checked only that extents of the kernel's own index type fit. Any others are handled in 64 bits.
    using Idx = std::conditional_t<std::same_as<J, typename A::Index>, J, Index>;
    using Position = Vec<A::rank, Idx>;
    Position end(extents);
    Position thread(index<Grid, Threads>(acc));
    Position threads(extent<Grid, Threads>(acc));
    if constexpr (A::shape == Shape::gpu) {
        return IndexRange<A::rank, Idx>{thread, end, threads};
    } else {
        Position each(acc.elements());
        for (int axis = 0; axis < A::rank; ++axis)
            if (each[axis] * threads[axis] < end[axis])
                each[axis] = ceil_div(end[axis], threads[axis]);
        return IndexRange<A::rank, Idx>{thread * each, min(thread * each + each, end), Position::all(1)};
    }
}

template <int N, class Idx>
class ElementRange {
public:
    struct End {};

    SURI_FN explicit ElementRange(IndexRange<N, Idx> const& range) : range_(range), at_(range.first) {
        if (N > 1 && holds_nothing(range.last - range.first))
            at_ = range.last;
    }

    SURI_FN ElementRange begin() const { return *this; }
    SURI_FN End end() const { return {}; }
    SURI_FN Vec<N, Idx> operator*() const { return at_; }
    SURI_FN bool operator!=(End) const { return at_[N - 1] < range_.last[N - 1]; }

    SURI_FN ElementRange& operator++() {
        for (int axis = 0; axis < N; ++axis) {
            at_[axis] += range_.step[axis];
            if (axis == N - 1 || at_[axis] < range_.last[axis])
                break;
            at_[axis] = range_.first[axis];
        }
        return *this;
    }

private:
    IndexRange<N, Idx> range_;
    Vec<N, Idx> at_;
};

/// Nests a loop for each axis from `Axis` down to `Innermost`.
template <int Axis, int Innermost, int N, class Idx, class Visit>
SURI_FN void nest(IndexRange<N, Idx> const& range, Vec<N, Idx> at, Visit& visit) {
    if constexpr (Axis < Innermost) {
        visit(at);
    } else {
        for (Idx i = range.first[Axis]; i < range.last[Axis]; i += range.step[Axis]) {
            at[Axis] = i;
            nest<Axis - 1, Innermost>(range, at, visit);
        }
    }
}

} // namespace detail

/// Returns the calling thread's positions, for a range-based loop. With several axes, the form that takes a callback is
/// faster on a CPU, because it vectorises.
template <Accelerator A, Integer J>
SURI_FN auto elements(A const& acc, Vec<A::rank, J> const& extents) {
    return detail::ElementRange(detail::thread_range(acc, extents));
}

/// Calls `visit(position)` for the calling thread's positions, in nested loops with x innermost.
template <Accelerator A, Integer J, class Visit>
SURI_FN void elements(A const& acc, Vec<A::rank, J> const& extents, Visit&& visit) {
    auto range = detail::thread_range(acc, extents);
    detail::nest<A::rank - 1, 0>(range, range.first, visit);
}

/// Asks `elements` for runs of positions that fill a pack of `T`: a vector register on a CPU, and one lane on a GPU.
template <Number T>
struct Packs {};

/// This is the number of lanes in a pack of `T`. `A` is a backend, or a kernel's accelerator.
template <Number T, class A>
    requires std::convertible_to<decltype(std::remove_cvref_t<A>::shape), Shape>
inline constexpr int pack_width = std::remove_cvref_t<A>::shape == Shape::gpu ? 1 : native_width<T>;

/// A run is `count` neighbouring positions along x, starting at `first`. A `Full` run has `W` positions, and only the
/// last run of a row can have fewer.
template <int N, int W, bool Full>
struct Run {
    static constexpr int width = W;
    Vec<N> first;
    int count = W;
};

/// Calls `visit(run)` for the calling thread's positions, a `Run` at a time. `visit` must take `auto`, because a run
/// that is not full has a different type.
template <Accelerator A, Integer J, Number T, class Visit>
SURI_FN void elements(A const& acc, Vec<A::rank, J> const& extents, Packs<T>, Visit&& visit) {
    constexpr int n = A::rank;
    constexpr int width = pack_width<T, A>;
    auto range = detail::thread_range(acc, extents);
    auto row = [&](Vec<n> at) SURI_ALWAYS_INLINE {
        Index const last = range.last[0];
        for (; at[0] + width <= last; at[0] += width * range.step[0])
            visit(Run<n, width, true>{at});
        if constexpr (width > 1)
            if (at[0] < last)
                visit(Run<n, width, false>{at, static_cast<int>(last - at[0])});
    };
    detail::nest<n - 1, 1>(range, range.first, row);
}

/// In one dimension, a plain count serves as the extents.
template <Accelerator A, Integer J, class... Rest>
    requires(A::rank == 1)
SURI_FN auto elements(A const& acc, J count, Rest&&... rest) {
    return elements(acc, Vec<1>(count), rest...);
}

namespace detail {

template <class T, int N, class Idx, int W, bool Full>
SURI_FN View<T, N, Idx> check_run(CheckedView<T, N, Idx> const& view, Run<N, W, Full> const& run) {
    static_cast<void>(subview(view, {run.first, run.first + with_rank<N>(Vec<1>(run.count))}));
    return view;
}

} // namespace detail

/// Returns the elements of `view` in `run`.
template <Bitwise T, int N, std::signed_integral Idx, int W, bool Full>
SURI_FN Pack<std::remove_const_t<T>, W> load(View<T, N, Idx> const& view, Run<N, W, Full> const& run) {
    if constexpr (Full)
        return Pack<std::remove_const_t<T>, W>::load(&view[run.first]);
    else
        return Pack<std::remove_const_t<T>, W>::load(&view[run.first], run.count);
}

template <Bitwise T, int N, std::signed_integral Idx, int W, bool Full>
SURI_FN Pack<std::remove_const_t<T>, W> load(detail::CheckedView<T, N, Idx> const& view, Run<N, W, Full> const& run) {
    return load(detail::check_run(view, run), run);
}

/// Sets the elements of `view` in `run`.
template <Number T, int N, std::signed_integral Idx, int W, bool Full>
SURI_FN void store(View<T, N, Idx> const& view, Run<N, W, Full> const& run, std::type_identity_t<Pack<T, W>> values) {
    if constexpr (Full)
        values.store(&view[run.first]);
    else
        values.store(&view[run.first], 0, run.count);
}

template <Number T, int N, std::signed_integral Idx, int W, bool Full>
SURI_FN void store(detail::CheckedView<T, N, Idx> const& view, Run<N, W, Full> const& run,
                   std::type_identity_t<Pack<T, W>> values) {
    store(detail::check_run(view, run), run, values);
}

} // namespace suri
