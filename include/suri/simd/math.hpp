#pragma once

#include <suri/simd/pack.hpp>

// The builtins spare host code the parsing of <cmath>; device code has the functions already.
#if SURI_DEVICE_PASS
#define SURI_LIBM(name) ::name
#else
#define SURI_LIBM(name) __builtin_##name
#endif

namespace suri {

template <Real T, int W>
SURI_FN Pack<T, W> sqrt(Pack<T, W> a) {
    return Pack<T, W>(detail::Instructions<T, W>::sqrt(a.lanes()));
}

#define SURI_LANEWISE(name)                                                                                            \
    template <Real T, int W>                                                                                           \
    SURI_FN Pack<T, W> name(Pack<T, W> a) {                                                                            \
        auto lanes = a.lanes();                                                                                        \
        for (int lane = 0; lane < W; ++lane)                                                                           \
            if constexpr (std::same_as<T, float>)                                                                      \
                lanes[lane] = SURI_LIBM(name##f)(lanes[lane]);                                                         \
            else                                                                                                       \
                lanes[lane] = SURI_LIBM(name)(lanes[lane]);                                                            \
        return Pack<T, W>(lanes);                                                                                      \
    }

// These call the C library lane by lane.
SURI_LANEWISE(exp)
SURI_LANEWISE(log)
SURI_LANEWISE(sin)
SURI_LANEWISE(cos)
SURI_LANEWISE(tanh)
#undef SURI_LANEWISE

template <Real T, int W>
SURI_FN Pack<T, W> pow(Pack<T, W> base, std::type_identity_t<Pack<T, W>> exponent) {
    auto lanes = base.lanes();
    for (int lane = 0; lane < W; ++lane)
        if constexpr (std::same_as<T, float>)
            lanes[lane] = SURI_LIBM(powf)(lanes[lane], exponent[lane]);
        else
            lanes[lane] = SURI_LIBM(pow)(lanes[lane], exponent[lane]);
    return Pack<T, W>(lanes);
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
                lanes[lane] = SURI_LIBM(fabsf)(lanes[lane]);
            else
                lanes[lane] = SURI_LIBM(fabs)(lanes[lane]);
        return Pack<T, W>(lanes);
    }
}

} // namespace suri

#undef SURI_LIBM
