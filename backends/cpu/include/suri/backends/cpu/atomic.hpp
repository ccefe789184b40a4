// A CPU does its atomic operations with these functions.
#pragma once

#include <suri/kernel/atomic.hpp>

namespace suri::detail::cpu {

/// Returns the value that the operation leaves in memory. Only a compare-and-swap uses `expected`.
template <backend::Atomic Op, class T>
SURI_FN T left_by(T old, [[maybe_unused]] T value, [[maybe_unused]] T expected) {
    if constexpr (Op == backend::Atomic::load)
        return old;
    else if constexpr (Op == backend::Atomic::compare_swap)
        return same_bits(old, expected) ? value : old;
    else
        return updated<Op>(old, value);
}

/// Returns false if the compiler can see that this is one of the additions that fill histograms and grids. No thread
/// waits with those, and in shared memory, counting them would cost as much as the addition.
template <backend::Atomic Op, class T>
SURI_FN bool may_poll([[maybe_unused]] T value) {
#if defined(__OPTIMIZE__) && !SURI_DEVICE_PASS
    if constexpr (Op == backend::Atomic::add && Integer<T>)
        return !__builtin_constant_p(value) || static_cast<std::make_signed_t<T>>(value) <= 0;
    else if constexpr (Op == backend::Atomic::add)
        return __builtin_constant_p(value) && value == 0;
#endif
    return true;
}

/// Does the operation on memory that no other operating-system thread can reach at the moment.
template <backend::Atomic Op, class T>
SURI_FN T uncontended_atomic(T* address, T value, T expected) {
    T const old = *address;
    if constexpr (Op != backend::Atomic::load)
        *address = left_by<Op>(old, value, expected);
    return old;
}

template <backend::Atomic Op, bool Acquires, bool Releases, class T>
inline SURI_ALWAYS_INLINE T hardware_atomic(T* address, T value, T expected) {
    using backend::Atomic;
    constexpr int reading = Acquires ? __ATOMIC_ACQUIRE : __ATOMIC_RELAXED;
    constexpr int writing = Releases ? __ATOMIC_RELEASE : __ATOMIC_RELAXED;
    constexpr int both = Acquires && Releases ? __ATOMIC_ACQ_REL : Acquires ? reading : writing;
    // This hides where the address came from. g++ would warn that it may lie outside a shared array.
    asm("" : "+r"(address));
    T old = expected;
    if constexpr (Op == Atomic::load) {
        __atomic_load(address, &old, reading);
    } else if constexpr (Op == Atomic::store) {
        __atomic_store(address, &value, writing);
    } else if constexpr (Op == Atomic::exchange) {
        __atomic_exchange(address, &value, &old, both);
    } else if constexpr (Op == Atomic::compare_swap) {
        __atomic_compare_exchange(address, &old, &value, false, both, reading);
    } else if constexpr (Op == Atomic::add && Integer<T>) {
        old = __atomic_fetch_add(address, value, both);
    } else {
        __atomic_load(address, &old, __ATOMIC_RELAXED);
        for (T wanted = updated<Op>(old, value);
             !__atomic_compare_exchange(address, &old, &wanted, false, both, __ATOMIC_RELAXED);)
            wanted = updated<Op>(old, value);
    }
    return old;
}

} // namespace suri::detail::cpu
