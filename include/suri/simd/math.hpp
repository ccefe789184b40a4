#pragma once

#include <suri/simd/pack.hpp>

// The C library's functions, in both precisions. The host gets them without <cmath>, which is slow to parse, and
// declared free of effects: a function that may set errno can never be moved out of a loop.
#if SURI_DEVICE_PASS
#define SURI_LIBM(name)                                                                                                \
    SURI_FN auto name(auto x, auto... y) {                                                                             \
        if constexpr (sizeof x == sizeof(float))                                                                       \
            return ::name##f(x, y...);                                                                                 \
        else                                                                                                           \
            return ::name(x, y...);                                                                                    \
    }
#define SURI_LIBM_1(name) SURI_LIBM(name)
#define SURI_LIBM_2(name) SURI_LIBM(name)
#else
#define SURI_LIBM(name, symbol, T, ...) __attribute__((const)) T name(__VA_ARGS__) noexcept __asm__(symbol);
#define SURI_LIBM_1(name) SURI_LIBM(name, #name "f", float, float) SURI_LIBM(name, #name, double, double)
#define SURI_LIBM_2(name) SURI_LIBM(name, #name "f", float, float, float) SURI_LIBM(name, #name, double, double, double)
#endif

namespace suri {

#define SURI_LANEWISE(name)                                                                                            \
    namespace detail::libm {                                                                                           \
    SURI_LIBM_1(name)                                                                                                  \
    }                                                                                                                  \
    template <Real T, int W>                                                                                           \
    SURI_FN Pack<T, W> name(Pack<T, W> a) {                                                                            \
        auto lanes = a.lanes();                                                                                        \
        for (int lane = 0; lane < W; ++lane)                                                                           \
            lanes[lane] = detail::libm::name(a[lane]);                                                                 \
        return Pack<T, W>(lanes);                                                                                      \
    }

SURI_LANEWISE(exp)
SURI_LANEWISE(log)
SURI_LANEWISE(sin)
SURI_LANEWISE(cos)
SURI_LANEWISE(tanh)

namespace detail::libm {
SURI_LIBM_2(pow)
} // namespace detail::libm

#undef SURI_LANEWISE
#undef SURI_LIBM
#undef SURI_LIBM_1
#undef SURI_LIBM_2

template <Real T, int W>
SURI_FN Pack<T, W> pow(Pack<T, W> base, std::type_identity_t<Pack<T, W>> exponent) {
    auto lanes = base.lanes();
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
