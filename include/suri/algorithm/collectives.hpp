// These functions reduce and scan over the threads of a warp or a block, all of which must make the call. Values are
// combined in the order of their threads, so an operation need not be commutative.
#pragma once

#include <suri/algorithm/operations.hpp>
#include <suri/kernel/memory.hpp>
#include <suri/kernel/sync.hpp>
#include <suri/kernel/warp.hpp>

namespace suri {
namespace detail {

/// Returns how many of the block's first `threads` threads are in the caller's warp. That is 0 or less in a later warp.
template <class A>
SURI_FN int lanes_among(A const& acc, int threads) {
    return lesser(threads - (thread_number(acc) - lane(acc)), warp_size(acc));
}

/// Lane 0 gets the total of the first `lanes` lanes.
template <class A, class T, class Op>
SURI_FN T reduce_into_first_lane(A const& acc, T value, Op const& op, int lanes, Where where) {
    int const self = lane(acc);
    for (int distance = 1; distance < lanes; distance *= 2) {
        bool const has_partner = self + distance < lanes;
        T const other = suri::shuffle(acc, value, has_partner ? self + distance : self, {}, where);
        if (has_partner)
            value = op(value, other);
    }
    return value;
}

/// Returns shared memory with a slot for each warp. All calls with the same `T` use the same slots, so each must end
/// with a barrier.
template <class T, class A>
SURI_FN T* warp_totals(A const& acc) {
    return shared<T[32], struct WarpTotals>(acc);
}

/// Returns the total of the block's first `threads` threads, of which there must be at least one.
template <class A, class T, class Op>
SURI_FN T reduce_first_threads(A const& acc, T value, Op const& op, int threads, Where where = Where()) {
    if (block_size(acc) == 1)
        return value;
    T* const totals = warp_totals<T>(acc);
    int const lanes = lanes_among(acc, threads);
    value = reduce_into_first_lane(acc, value, op, lanes, where);
    if (lane(acc) == 0 && lanes > 0)
        totals[thread_number(acc) / warp_size(acc)] = value;
    sync_block(acc, where);
    value = totals[0];
    for (int warp = 1; warp * warp_size(acc) < threads; ++warp)
        value = op(value, totals[warp]);
    sync_block(acc, where);
    return value;
}

} // namespace detail

/// Returns the total of the warp's values, in every lane.
template <Accelerator A, Bitwise T, Combines<T> Op = Plus>
SURI_FN T warp_reduce(A const& acc, T value, Op const& op = {}, Where where = Where()) {
    int const lanes = detail::lanes_among(acc, block_size(acc));
    return shuffle(acc, detail::reduce_into_first_lane(acc, value, op, lanes, where), 0, {}, where);
}

/// Returns the total of the values of the caller and the lanes before it.
template <Accelerator A, Bitwise T, Combines<T> Op = Plus>
SURI_FN T warp_inclusive_scan(A const& acc, T value, Op const& op = {}, Where where = Where()) {
    for (int distance = 1; distance < warp_size(acc); distance *= 2) {
        T const other = shuffle_up(acc, value, distance, {}, where);
        if (lane(acc) >= distance)
            value = op(other, value);
    }
    return value;
}

/// Returns the total of `init` and the values of the lanes before the caller.
template <Accelerator A, Bitwise T, Combines<T> Op = Plus>
SURI_FN T warp_exclusive_scan(A const& acc, T value, std::type_identity_t<T> init, Op const& op = {},
                              Where where = Where()) {
    T const before = shuffle_up(acc, warp_inclusive_scan(acc, value, op, where), 1, {}, where);
    return lane(acc) == 0 ? init : T(op(init, before));
}

/// Returns the total of the block's values, in every thread.
template <Accelerator A, Bitwise T, Combines<T> Op = Plus>
SURI_FN T block_reduce(A const& acc, T value, Op const& op = {}, Where where = Where()) {
    return detail::reduce_first_threads(acc, value, op, block_size(acc), where);
}

namespace detail {

template <class T>
struct Scanned {
    T before; ///< It has no meaning in the first thread.
    T total;
};

/// Among the block's first `threads` threads, returns the total of those before the caller, and the total of all.
template <class A, class T, class Op>
SURI_FN Scanned<T> scan_first_threads(A const& acc, T value, Op const& op, int threads, Where where = Where()) {
    if (block_size(acc) == 1)
        return {value, value};
    T* const totals = warp_totals<T>(acc);
    int const own_warp = thread_number(acc) / warp_size(acc);
    value = warp_inclusive_scan(acc, value, op, where);
    if (lane(acc) == lanes_among(acc, threads) - 1)
        totals[own_warp] = value;
    T before = shuffle_up(acc, value, 1, {}, where);
    sync_block(acc, where);
    T total = totals[0];
    for (int warp = 1; warp * warp_size(acc) < threads; ++warp) {
        if (warp == own_warp)
            before = lane(acc) == 0 ? total : T(op(total, before));
        total = op(total, totals[warp]);
    }
    sync_block(acc, where);
    return {before, total};
}

} // namespace detail

/// Returns the total of the values of the caller and the threads before it.
template <Accelerator A, Bitwise T, Combines<T> Op = Plus>
SURI_FN T block_inclusive_scan(A const& acc, T value, Op const& op = {}, Where where = Where()) {
    T const before = detail::scan_first_threads(acc, value, op, block_size(acc), where).before;
    return thread_number(acc) == 0 ? value : T(op(before, value));
}

/// Returns the total of `init` and the values of the threads before the caller.
template <Accelerator A, Bitwise T, Combines<T> Op = Plus>
SURI_FN T block_exclusive_scan(A const& acc, T value, std::type_identity_t<T> init, Op const& op = {},
                               Where where = Where()) {
    T const before = detail::scan_first_threads(acc, value, op, block_size(acc), where).before;
    return thread_number(acc) == 0 ? init : T(op(init, before));
}

} // namespace suri
