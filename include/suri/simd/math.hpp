// The mathematical functions of packs.
#pragma once

#include <suri/simd/libm.hpp>
#include <suri/simd/pack.hpp>

namespace suri {

// A pack that fills a register goes to the vector library, if the library has the function. Any other pack is computed
// lane by lane.
#define SURI_PACKS_1 Pack<T, W> a
#define SURI_PACKS_2 Pack<T, W> a, std::type_identity_t<Pack<T, W>> b
#define SURI_FROM_LIBM(name, arity, cost, on_x86, on_arm, derivative)                                                  \
    template <Real T, int W>                                                                                           \
    SURI_FN Pack<T, W> name(SURI_PACKS_##arity) {                                                                      \
        auto lanes = a.lanes();                                                                                        \
        if constexpr (detail::uses_vector_library<T, W, on_x86, on_arm>)                                               \
            lanes = detail::libm::name(SURI_OPERANDS_##arity(, .lanes()));                                             \
        else                                                                                                           \
            for (int lane = 0; lane < W; ++lane)                                                                       \
                lanes[lane] = detail::libm::name(SURI_OPERANDS_##arity(, [lane]));                                     \
        return Pack<T, W>(lanes);                                                                                      \
    }

namespace detail {
template <class T, int W, int OnX86, int OnArm>
inline constexpr bool uses_vector_library =
    in_vector_register<T, W> && W * int{sizeof(T)} >= 16 && libm::has_vector_form(OnX86, OnArm);
} // namespace detail

SURI_MATH_FUNCTIONS(SURI_FROM_LIBM)
SURI_POW(SURI_FROM_LIBM)

#undef SURI_FROM_LIBM
#undef SURI_PACKS_2
#undef SURI_PACKS_1

/// Returns `a * b + c`, rounded once. This is slow on a processor that has no fused multiply-add.
template <Real T, int W>
SURI_FN Pack<T, W> fma(Pack<T, W> a, std::type_identity_t<Pack<T, W>> b, std::type_identity_t<Pack<T, W>> c) {
    if constexpr (detail::has_fma) {
        return mul_add(a, b, c);
    } else {
        auto lanes = a.lanes();
        for (int lane = 0; lane < W; ++lane)
            if constexpr (std::same_as<T, float>)
                lanes[lane] = __builtin_fmaf(a[lane], b[lane], c[lane]);
            else
                lanes[lane] = __builtin_fma(a[lane], b[lane], c[lane]);
        return Pack<T, W>(lanes);
    }
}

/// Computes an integer power by repeated squaring, which takes a few multiplications.
template <Real T, int W, Integer N>
SURI_FN Pack<T, W> pow(Pack<T, W> base, N exponent) {
    auto bits = static_cast<std::uint64_t>(exponent);
    bool const negative = std::signed_integral<N> && bits >> 63U != 0;
    bits = negative ? 0 - bits : bits;
    if (bits == 0)
        return 1;
    for (; bits % 2 == 0; bits /= 2)
        base = detail::rounded_product(base, base);
    auto result = base;
    for (bits /= 2; bits != 0; bits /= 2) {
        base = detail::rounded_product(base, base);
        if (bits % 2 != 0)
            result = detail::rounded_product(result, base);
    }
    return negative ? 1 / result : result;
}

template <Real T, int W>
SURI_FN Pack<T, W> sqrt(Pack<T, W> a) {
    return Pack<T, W>(detail::Instructions<T, W>::sqrt(a.lanes()));
}

template <Number T, int W>
SURI_FN Pack<T, W> abs(Pack<T, W> a) {
    if constexpr (Integer<T>) {
        return select(a < 0, -a, a);
    } else if constexpr (detail::in_vector_register<T, W>) {
        using Bits = typename Mask<T, W>::Lanes;
        Bits const sign = reinterpret_cast<Bits>(Pack<T, W>(-0.0).lanes());
        return Pack<T, W>(reinterpret_cast<typename Pack<T, W>::Lanes>(reinterpret_cast<Bits>(a.lanes()) & ~sign));
    } else {
        auto lanes = a.lanes();
        for (int lane = 0; lane < W; ++lane)
            if constexpr (std::same_as<T, float>)
                lanes[lane] = __builtin_fabsf(lanes[lane]);
            else
                lanes[lane] = __builtin_fabs(lanes[lane]);
        return Pack<T, W>(lanes);
    }
}

} // namespace suri
