#pragma once

#include <suri/simd/libm.hpp>
#include <suri/simd/pack.hpp>

namespace suri {

#define SURI_FROM_LIBM(name)                                                                                           \
    template <Real T, int W>                                                                                           \
    SURI_FN Pack<T, W> name(Pack<T, W> a) {                                                                            \
        auto lanes = a.lanes();                                                                                        \
        if constexpr (requires { detail::libm::name(lanes); })                                                         \
            lanes = detail::libm::name(lanes);                                                                         \
        else                                                                                                           \
            for (int lane = 0; lane < W; ++lane)                                                                       \
                lanes[lane] = detail::libm::name(a[lane]);                                                             \
        return Pack<T, W>(lanes);                                                                                      \
    }

SURI_FROM_LIBM(exp)
SURI_FROM_LIBM(log)
SURI_FROM_LIBM(sin)
SURI_FROM_LIBM(cos)
SURI_FROM_LIBM(tanh)
#undef SURI_FROM_LIBM

template <Real T, int W>
SURI_FN Pack<T, W> pow(Pack<T, W> base, std::type_identity_t<Pack<T, W>> exponent) {
    auto lanes = base.lanes();
    if constexpr (requires { detail::libm::pow(lanes, lanes); })
        lanes = detail::libm::pow(lanes, exponent.lanes());
    else
        for (int lane = 0; lane < W; ++lane)
            lanes[lane] = detail::libm::pow(base[lane], exponent[lane]);
    return Pack<T, W>(lanes);
}

/// A whole power is a few multiplications.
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
