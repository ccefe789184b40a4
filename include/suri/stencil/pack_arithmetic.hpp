// The arithmetic half of `StencilPoint`, for the points that compute with real numbers.
#pragma once

#include <suri/stencil/operations.hpp>

namespace suri::detail {

/// Computes on `W` numbers of type `T` at a time. Operations on loop invariants alone compute in `U`.
template <Real T, int W, Real U = T>
struct PackArithmetic {
    using Invariant = U;
    using Simd = Pack<T, W>;
    using Condition = Mask<T, W>;
    using Integers = LaneArray<Index, W>;

    template <Opcode Op, class... Operands>
    SURI_FN static auto compute(Operands... operands) {
        return PackForm<Op>::apply(operands...);
    }

    template <Opcode Op, class... Operands>
    SURI_FN static U compute_invariant(Operands... operands) {
        return PackForm<Op>::apply(Pack<U, 1>(operands)...)[0];
    }

    template <Opcode Op, class... Operands>
    SURI_FN static auto compute_integer(Operands... operands) {
        std::conditional_t<yields_condition<Op>, typename Condition::Lanes, Integers> result{};
        for (int lane = 0; lane < W; ++lane) {
            if constexpr (yields_condition<Op>)
                result[lane] = PackForm<Op>::apply(operands[lane]...) ? -1 : 0;
            else
                result[lane] = PackForm<Op>::apply(operands[lane]...);
        }
        if constexpr (yields_condition<Op>)
            return Condition(result);
        else
            return result;
    }

    SURI_FN static Simd to_simd(Integers integers) {
        typename Simd::Lanes lanes{};
        for (int lane = 0; lane < W; ++lane)
            lanes[lane] = static_cast<T>(integers[lane]);
        return Simd(lanes);
    }

    /// Converts a number, or a pack of any type. A value that no integer can hold gives zero.
    template <class X>
    SURI_FN static Integers to_integers(X x) {
        Integers result{};
        for (int lane = 0; lane < W; ++lane) {
            if constexpr (Number<X>)
                result[lane] = truncate<Index>(x);
            else
                result[lane] = truncate<Index>(x[lane]);
        }
        return result;
    }

    /// Adding a power of two moves the integer into the low bits. A conversion would be simpler, but nvcc does not fold
    /// it even for a constant, and an array that the slot indexes would then go to memory.
    SURI_FN static int to_slot(U number) {
        using Bits = std::conditional_t<sizeof(U) == 8, std::uint64_t, std::uint32_t>;
        return static_cast<int>(__builtin_bit_cast(Bits, number + U(sizeof(U) == 8 ? 0x1p52 : 0x1p23)) & 0xffffU);
    }

    template <Integer Int, Number X>
    SURI_FN static Int truncate(X x) {
        if constexpr (Integer<X>)
            return static_cast<Int>(x);
        else
            return x > X(-0x1p63) && x < X(0x1p63) ? static_cast<Int>(static_cast<Index>(x)) : Int{0};
    }

    template <class E>
    SURI_FN static Simd from_elements(Pack<E, W> elements) {
        if constexpr (sizeof(E) == 1) // Processors convert only wider integers to reals.
            return Simd(Pack<std::int32_t, W>(elements));
        else
            return Simd(elements);
    }

    template <class E>
    SURI_FN static Pack<E, W> to_elements(Simd lanes) {
        if constexpr (Integer<E>) {
            typename Pack<E, W>::Lanes elements{};
            for (int lane = 0; lane < W; ++lane)
                elements[lane] = truncate<E>(lanes[lane]);
            return Pack<E, W>(elements);
        } else {
            return Pack<E, W>(lanes);
        }
    }
};

} // namespace suri::detail
