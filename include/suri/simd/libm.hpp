// The C library's functions, for numbers and for whole registers. The host gets them without <cmath>, which is slow to
// parse, and declared free of effects: a function that may set errno can never be moved out of a loop.
#pragma once

#include <suri/simd/register.hpp>

namespace suri::detail::libm {

#if SURI_DEVICE_PASS

#define SURI_LIBM(name)                                                                                                \
    template <Real T, class... Rest>                                                                                   \
    SURI_FN T name(T x, Rest... y) {                                                                                   \
        if constexpr (std::same_as<T, float>)                                                                          \
            return ::name##f(x, y...);                                                                                 \
        else                                                                                                           \
            return ::name(x, y...);                                                                                    \
    }
SURI_LIBM(exp)
SURI_LIBM(log)
SURI_LIBM(sin)
SURI_LIBM(cos)
SURI_LIBM(tanh)
SURI_LIBM(pow)
#undef SURI_LIBM

#else

// A symbol is the function's name between a prefix and a suffix.
#define SURI_UNARY(T, name, prefix, suffix) __attribute__((const)) T name(T) noexcept __asm__(prefix #name suffix);
#define SURI_LIBM(T, unary, binary, suffix)                                                                            \
    SURI_UNARY(T, exp, unary, suffix)                                                                                  \
    SURI_UNARY(T, log, unary, suffix)                                                                                  \
    SURI_UNARY(T, sin, unary, suffix)                                                                                  \
    SURI_UNARY(T, cos, unary, suffix)                                                                                  \
    __attribute__((const)) T pow(T, T) noexcept __asm__(binary "pow" suffix);

SURI_LIBM(double, "", "", "")
SURI_LIBM(float, "", "", "f")
SURI_UNARY(double, tanh, "", "")
SURI_UNARY(float, tanh, "", "f")

// glibc's libmvec, which libm brings with it. Its symbols name the instruction set and the lanes.
#if defined(__x86_64__) && defined(__GLIBC__) && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 222
template <int W>
using Doubles = Register<double, W>;
template <int W>
using Floats = Register<float, W>;

SURI_LIBM(Doubles<2>, "_ZGVbN2v_", "_ZGVbN2vv_", "")
SURI_LIBM(Floats<4>, "_ZGVbN4v_", "_ZGVbN4vv_", "f")
#ifdef __AVX2__
SURI_LIBM(Doubles<4>, "_ZGVdN4v_", "_ZGVdN4vv_", "")
SURI_LIBM(Floats<8>, "_ZGVdN8v_", "_ZGVdN8vv_", "f")
#endif
#if defined(__AVX512F__) && defined(__FMA__)
SURI_LIBM(Doubles<8>, "_ZGVeN8v_", "_ZGVeN8vv_", "")
SURI_LIBM(Floats<16>, "_ZGVeN16v_", "_ZGVeN16vv_", "f")
#endif
#endif

#undef SURI_LIBM
#undef SURI_UNARY

#endif

} // namespace suri::detail::libm
