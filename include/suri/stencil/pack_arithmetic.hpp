#pragma once

#include <suri/stencil/operations.hpp>

namespace suri::detail {

/// The arithmetic of points that hold real numbers, `W` of them at a time. Numbers among themselves compute in `U`.
template <Real T, int W, Real U = T>
struct PackArithmetic {
    using Uniform = U;
    using Lanes = Pack<T, W>;
    using Condition = Mask<T, W>;
    using Integers = LaneArray<Index, W>;

    template <class Op, class... Operands>
    SURI_FN static auto compute(Operands... operands) {
        return Op::apply(operands...);
    }

    template <class Op, class... Operands>
    SURI_FN static U compute_uniform(Operands... operands) {
        return Op::apply(Pack<U, 1>(operands)...)[0];
    }

    template <class Op, class... Operands>
    SURI_FN static auto compute_whole(Operands... operands) {
        std::conditional_t<Op::yields_condition, typename Condition::Lanes, Integers> result{};
        for (int lane = 0; lane < W; ++lane) {
            if constexpr (Op::yields_condition)
                result[lane] = Op::apply(operands[lane]...) ? -1 : 0;
            else
                result[lane] = Op::apply(operands[lane]...);
        }
        if constexpr (Op::yields_condition)
            return Condition(result);
        else
            return result;
    }

    SURI_FN static Lanes to_lanes(Integers integers) {
        typename Lanes::Lanes lanes{};
        for (int lane = 0; lane < W; ++lane)
            lanes[lane] = static_cast<T>(integers[lane]);
        return Lanes(lanes);
    }

    /// Of a number, or of a pack of any type. What no integer can hold gives zero.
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

    /// Not by a conversion, which nvcc leaves for run time even of a constant; what it indexes would then be in memory.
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
    SURI_FN static Lanes from_elements(Pack<E, W> elements) {
        if constexpr (sizeof(E) == 1) // processors convert only wider integers
            return Lanes(Pack<std::int32_t, W>(elements));
        else
            return Lanes(elements);
    }

    template <class E>
    SURI_FN static Pack<E, W> to_elements(Lanes lanes) {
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
