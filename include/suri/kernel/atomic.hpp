// These functions update global or shared memory indivisibly, and return the old value. They do not order other memory
// accesses; `fence` does that. If the hardware lacks an operation at some scope, it is built from compare-and-swap at
// that scope.
#pragma once

#include <suri/kernel/accelerator.hpp>
#include <suri/kernel/bits.hpp>

namespace suri {

template <class T>
concept AtomicInteger = Integer<T> && (sizeof(T) == 4 || sizeof(T) == 8) && std::same_as<T, std::remove_cv_t<T>>;

template <class T>
concept AtomicNumber = AtomicInteger<T> || Real<T>;

namespace detail {

/// Returns the value that the operation leaves in memory.
template <backend::Atomic Op, class T>
SURI_FN T updated(T old, T value) {
    using backend::Atomic;
    if constexpr (Op == Atomic::add && Integer<T>)
        return static_cast<T>(static_cast<std::make_unsigned_t<T>>(old) + static_cast<std::make_unsigned_t<T>>(value));
    else if constexpr (Op == Atomic::add)
        return old + value;
    else if constexpr (Op == Atomic::min)
        return lesser(old, value);
    else if constexpr (Op == Atomic::max)
        return greater(old, value);
    else if constexpr (Op == Atomic::bit_and)
        return old & value;
    else if constexpr (Op == Atomic::bit_or)
        return old | value;
    else if constexpr (Op == Atomic::bit_xor)
        return old ^ value;
    else if constexpr (Op == Atomic::increment)
        return old >= value ? 0 : old + 1;
    else if constexpr (Op == Atomic::decrement)
        return old == 0 || old > value ? value : old - 1;
    else
        return value;
}

template <backend::Atomic Op, Scope S, class A, class T>
SURI_FN T atomic(A const& acc, T* address, T value) {
    if constexpr (A::template has_atomic<Op, S, T>) {
        return acc.template atomic<Op, S>(address, value);
    } else {
        for (T old = acc.template atomic_load<S>(address);;) {
            T const found = acc.template compare_swap<S>(address, old, updated<Op>(old, value));
            // Bits are compared, because a NaN does not equal itself.
            if (same_bits(found, old))
                return old;
            old = found;
        }
    }
}

} // namespace detail

#define SURI_ATOMIC(name, Kind, op)                                                                                    \
    template <Scope S = Scope::device, Accelerator A, Kind T>                                                          \
    SURI_FN T name(A const& acc, T* address, std::type_identity_t<T> value) {                                          \
        return detail::atomic<backend::Atomic::op, S>(acc, address, value);                                            \
    }

SURI_ATOMIC(atomic_add, AtomicNumber, add)
SURI_ATOMIC(atomic_min, AtomicNumber, min)
SURI_ATOMIC(atomic_max, AtomicNumber, max)
SURI_ATOMIC(atomic_exchange, AtomicNumber, exchange)
SURI_ATOMIC(atomic_and, AtomicInteger, bit_and)
SURI_ATOMIC(atomic_or, AtomicInteger, bit_or)
SURI_ATOMIC(atomic_xor, AtomicInteger, bit_xor)
/// Counts up, and wraps to 0 from `value` or above.
SURI_ATOMIC(atomic_increment, AtomicInteger, increment)
/// Counts down, and wraps to `value` from 0 or from above `value`.
SURI_ATOMIC(atomic_decrement, AtomicInteger, decrement)
#undef SURI_ATOMIC

template <Scope S = Scope::device, Accelerator A, AtomicNumber T>
SURI_FN T atomic_sub(A const& acc, T* address, std::type_identity_t<T> value) {
    if constexpr (Integer<T>)
        return atomic_add<S>(acc, address, static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value)));
    else
        return atomic_add<S>(acc, address, -value);
}

/// Stores `desired` if the bits in memory are those of `expected`.
template <Scope S = Scope::device, Accelerator A, AtomicNumber T>
SURI_FN T atomic_compare_swap(A const& acc, T* address, std::type_identity_t<T> expected,
                              std::type_identity_t<T> desired) {
    return acc.template compare_swap<S>(address, expected, desired);
}

/// Reads a value that other threads update, bypassing any cache that could hold an old copy.
template <Scope S = Scope::device, Accelerator A, AtomicNumber T>
SURI_FN T atomic_load(A const& acc, T const* address) {
    return acc.template atomic_load<S>(address);
}

} // namespace suri
