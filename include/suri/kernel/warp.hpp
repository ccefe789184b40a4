// A block's threads, x fastest, form warps. All lanes in a call's mask must make that call, unless they have returned
// from the kernel or lie beyond the end of the block.
#pragma once

#include <suri/kernel/bits.hpp>
#include <suri/kernel/hierarchy.hpp>

namespace suri {

/// Returns 64 on AMD's data-centre GPUs and on the second device of the fibers backend, and 32 elsewhere.
template <Accelerator A>
SURI_FN int warp_size(A const& acc) {
    return acc.warp_size();
}

namespace detail {

template <class A>
inline constexpr int warp_size_bounds[2]{32, 64};

template <class A>
    requires requires { A::max_warp_size; }
inline constexpr int warp_size_bounds<A>[2]{A::min_warp_size, A::max_warp_size};

} // namespace detail

/// These constants bound the warp size of a kernel whose accelerator has the type `A`. They differ only on a backend
/// whose devices run the same machine code with different warps.
template <class A>
    requires Accelerator<std::remove_cvref_t<A>>
inline constexpr int min_warp_size = detail::warp_size_bounds<std::remove_cvref_t<A>>[0];

template <class A>
    requires Accelerator<std::remove_cvref_t<A>>
inline constexpr int max_warp_size = detail::warp_size_bounds<std::remove_cvref_t<A>>[1];

/// Returns `visit(size)`, where `size` is the warp size as a `std::integral_constant`.
template <Accelerator A, std::invocable<std::integral_constant<int, max_warp_size<A>>> Visit>
SURI_FN decltype(auto) with_warp_size([[maybe_unused]] A const& acc, Visit&& visit) {
    if constexpr (min_warp_size<A> != max_warp_size<A>) {
        if (warp_size(acc) == min_warp_size<A>)
            return visit(std::integral_constant<int, min_warp_size<A>>{});
    }
    return visit(std::integral_constant<int, max_warp_size<A>>{});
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

/// Returns lanes that make this call together, among them the caller. It waits for no lane, and a GPU may split the
/// lanes of one branch into several groups.
template <Accelerator A>
SURI_FN LaneMask active_mask(A const& acc, [[maybe_unused]] Where where = Where()) {
    if constexpr (requires { acc.active_mask(where); })
        return acc.active_mask(where);
    else
        return LaneMask{1} << lane(acc);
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
    // No lane lies a whole warp away. The hardware would take such a distance modulo the warp size.
    if (Kind != backend::Shuffle::lane && operand >= acc.warp_size())
        operand = 0;
    Word words[(sizeof(T) + sizeof(Word) - 1) / sizeof(Word)]{};
    __builtin_memcpy(words, static_cast<void const*>(&value), sizeof value);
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

/// Returns the lanes whose `value` has the same bits as the caller's.
template <Accelerator A, Number T>
    requires(sizeof(T) <= 8)
SURI_FN LaneMask warp_match_any(A const& acc, T value, LaneMask mask = all_lanes, Where where = Where()) {
    std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned> word = 0;
    __builtin_memcpy(&word, &value, sizeof value);
    if constexpr (requires { acc.match_any(word, mask, where); }) {
        return acc.match_any(word, mask, where);
    } else {
        LaneMask own = 0;
        for (LaneMask rest = acc.ballot(true, mask, where); rest != 0;) {
            bool const same = word == suri::shuffle(acc, word, countr_zero(rest), Lanes{mask}, where);
            LaneMask const group = acc.ballot(same, mask, where);
            own = same ? group : own;
            rest &= ~group;
        }
        return own;
    }
}

} // namespace suri
