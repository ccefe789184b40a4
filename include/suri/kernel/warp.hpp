// A block's threads, x fastest, form warps. All lanes in a call's mask must make that call, unless they have returned
// from the kernel or lie beyond the end of the block.
#pragma once

#include <suri/kernel/hierarchy.hpp>

namespace suri {

/// Returns 64 on AMD's data-centre GPUs and on the second device of the fibers backend, and 32 elsewhere.
template <Accelerator A>
SURI_FN int warp_size(A const& acc) {
    return acc.warp_size();
}

/// Returns the calling thread's number within its warp.
template <Accelerator A>
SURI_FN int lane(A const& acc) {
    return thread_number(acc) & (warp_size(acc) - 1);
}

/// Waits for the lanes in `mask`, and makes their writes visible to each other.
template <Accelerator A>
SURI_FN void sync_warp(A const& acc, LaneMask mask = all_lanes, Where where = Where()) {
    acc.sync_warp(mask, where);
}

/// Returns the lanes that passed true.
template <Accelerator A>
SURI_FN LaneMask warp_ballot(A const& acc, bool predicate, LaneMask mask = all_lanes, Where where = Where()) {
    return acc.ballot(predicate, mask, where);
}

template <Accelerator A>
SURI_FN bool warp_any(A const& acc, bool predicate, LaneMask mask = all_lanes, Where where = Where()) {
    return acc.ballot(predicate, mask, where) != 0;
}

template <Accelerator A>
SURI_FN bool warp_all(A const& acc, bool predicate, LaneMask mask = all_lanes, Where where = Where()) {
    return acc.ballot(!predicate, mask, where) == 0;
}

/// Says which lanes take part in a shuffle.
struct Lanes {
    LaneMask mask = all_lanes;
    /// A power of two cuts the warp into groups of that width, which shuffle among themselves. 0 means the whole warp.
    int width = 0;
};

namespace detail {

template <backend::Shuffle Kind, class A, class T>
SURI_FN T shuffle(A const& acc, T value, int operand, Lanes lanes, Where where) {
    using Word = std::conditional_t<sizeof(T) % 8 == 0, unsigned long long, unsigned>;
    Word words[(sizeof(T) + sizeof(Word) - 1) / sizeof(Word)]{};
    __builtin_memcpy(words, &value, sizeof value);
    for (Word& word : words)
        word = acc.template shuffle<Kind>(word, operand, lanes.width == 0 ? acc.warp_size() : lanes.width, lanes.mask,
                                          where);
    __builtin_memcpy(static_cast<void*>(&value), words, sizeof value);
    return value;
}

} // namespace detail

/// Returns the `value` of lane `source`, modulo the width, in the caller's group. That lane must take part.
template <Accelerator A, Bitwise T>
SURI_FN T shuffle(A const& acc, T value, int source, Lanes lanes = {}, Where where = Where()) {
    return detail::shuffle<backend::Shuffle::lane>(acc, value, source, lanes, where);
}

/// Returns the `value` of the lane `distance` below the caller, or the caller's own if that lane is outside its group.
template <Accelerator A, Bitwise T>
SURI_FN T shuffle_up(A const& acc, T value, int distance, Lanes lanes = {}, Where where = Where()) {
    return detail::shuffle<backend::Shuffle::up>(acc, value, distance, lanes, where);
}

/// Returns the `value` of the lane `distance` above the caller, or the caller's own if that lane is outside its group.
template <Accelerator A, Bitwise T>
SURI_FN T shuffle_down(A const& acc, T value, int distance, Lanes lanes = {}, Where where = Where()) {
    return detail::shuffle<backend::Shuffle::down>(acc, value, distance, lanes, where);
}

/// Returns the `value` of lane `lane(acc) ^ bits`, or the caller's own if that lane is in a later group.
template <Accelerator A, Bitwise T>
SURI_FN T shuffle_xor(A const& acc, T value, int bits, Lanes lanes = {}, Where where = Where()) {
    return detail::shuffle<backend::Shuffle::butterfly>(acc, value, bits, lanes, where);
}

} // namespace suri
