// These functions update global or shared memory indivisibly, and return the old value. Unless they are given a memory
// order, they do not order other memory accesses. If the hardware lacks an operation at some scope, it is built from
// compare-and-swap at that scope.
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

SURI_FN constexpr bool acquires(MemoryOrder order) {
    return order == MemoryOrder::acquire || order == MemoryOrder::acq_rel;
}

SURI_FN constexpr bool releases(MemoryOrder order) {
    return order == MemoryOrder::release || order == MemoryOrder::acq_rel;
}

template <backend::Atomic Op, Scope S, class A, class T>
SURI_FN T relaxed_atomic(A const& acc, T* address, [[maybe_unused]] T value, [[maybe_unused]] T expected) {
    using backend::Atomic;
    if constexpr (Op == Atomic::load) {
        return acc.template atomic_load<S>(address);
    } else if constexpr (Op == Atomic::compare_swap) {
        return acc.template compare_swap<S>(address, expected, value);
    } else if constexpr (Op == Atomic::store) {
        if constexpr (requires { acc.template atomic_store<S>(address, value); })
            acc.template atomic_store<S>(address, value);
        else
            relaxed_atomic<Atomic::exchange, S>(acc, address, value, expected);
        return value;
    } else if constexpr (A::template has_atomic<Op, S, T>) {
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

template <Scope S, class A>
SURI_FN void ordering_fence(A const& acc) {
    if constexpr (requires { acc.template ordering_fence<S>(); })
        acc.template ordering_fence<S>();
    else
        acc.template fence<S>();
}

template <backend::Atomic Op, Scope S, MemoryOrder Order, class A, class T>
SURI_FN T atomic(A const& acc, T* address, T value, T expected, [[maybe_unused]] Where where) {
    if constexpr (requires { acc.template any_atomic<Op, S, Order>(address, value, expected, where); }) {
        return acc.template any_atomic<Op, S, Order>(address, value, expected, where);
    } else {
        if constexpr (releases(Order))
            ordering_fence<S>(acc);
        T const old = relaxed_atomic<Op, S>(acc, address, value, expected);
        if constexpr (acquires(Order))
            ordering_fence<S>(acc);
        return old;
    }
}

} // namespace detail

#define SURI_ATOMIC(name, Kind, op)                                                                                    \
    template <Scope S = Scope::device, MemoryOrder Order = MemoryOrder::relaxed, Accelerator A, Kind T>                \
    SURI_FN T name(A const& acc, T* address, std::type_identity_t<T> value, Where where = Where()) {                   \
        return detail::atomic<backend::Atomic::op, S, Order>(acc, address, value, T{}, where);                         \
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

template <Scope S = Scope::device, MemoryOrder Order = MemoryOrder::relaxed, Accelerator A, AtomicNumber T>
SURI_FN T atomic_sub(A const& acc, T* address, std::type_identity_t<T> value, Where where = Where()) {
    if constexpr (Integer<T>)
        return atomic_add<S, Order>(acc, address, static_cast<T>(0 - static_cast<std::make_unsigned_t<T>>(value)),
                                    where);
    else
        return atomic_add<S, Order>(acc, address, -value, where);
}

/// Stores `desired` if the bits in memory are those of `expected`.
template <Scope S = Scope::device, MemoryOrder Order = MemoryOrder::relaxed, Accelerator A, AtomicNumber T>
SURI_FN T atomic_compare_swap(A const& acc, T* address, std::type_identity_t<T> expected,
                              std::type_identity_t<T> desired, Where where = Where()) {
    return detail::atomic<backend::Atomic::compare_swap, S, Order>(acc, address, desired, expected, where);
}

/// Reads a value that other threads update, bypassing any cache that could hold an old copy.
template <Scope S = Scope::device, MemoryOrder Order = MemoryOrder::relaxed, Accelerator A, AtomicNumber T>
SURI_FN T atomic_load(A const& acc, T const* address, Where where = Where()) {
    static_assert(!detail::releases(Order), "a load cannot release; use MemoryOrder::relaxed or MemoryOrder::acquire");
    return detail::atomic<backend::Atomic::load, S, Order>(acc, const_cast<T*>(address), T{}, T{}, where);
}

/// Writes a value that other threads read with atomics.
template <Scope S = Scope::device, MemoryOrder Order = MemoryOrder::relaxed, Accelerator A, AtomicNumber T>
SURI_FN void atomic_store(A const& acc, T* address, std::type_identity_t<T> value, Where where = Where()) {
    static_assert(!detail::acquires(Order), "a store cannot acquire; use MemoryOrder::relaxed or MemoryOrder::release");
    detail::atomic<backend::Atomic::store, S, Order>(acc, address, value, T{}, where);
}

} // namespace suri
