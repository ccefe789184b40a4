// The C library's functions, for numbers and for SIMD registers. The host declares them here because <cmath> is slow to
// parse. They are declared free of side effects, because a function that may set errno cannot be hoisted out of a loop.
#pragma once

#include <suri/core/math_functions.hpp>
#include <suri/simd/register.hpp>

namespace suri::detail::libm {

/// Says whether glibc's vector library, libmvec, has a function. The arguments are the minor versions of glibc that
/// first had the function on each kind of processor.
constexpr bool has_vector_form([[maybe_unused]] int on_x86, [[maybe_unused]] int on_arm) {
#if defined(__GLIBC__) && defined(__x86_64__)
    return on_x86 <= __GLIBC_MINOR__;
#elif defined(__GLIBC__) && defined(__aarch64__)
    return on_arm <= __GLIBC_MINOR__;
#else
    return false;
#endif
}

#if SURI_DEVICE_PASS

#define SURI_LIBM(name, arity, ...)                                                                                    \
    SURI_FN double name(SURI_OPERANDS_##arity(double, )) {                                                             \
        return ::name(SURI_OPERANDS_##arity(, ));                                                                      \
    }                                                                                                                  \
    SURI_FN float name(SURI_OPERANDS_##arity(float, )) {                                                               \
        return ::name##f(SURI_OPERANDS_##arity(, ));                                                                   \
    }

#else

// A symbol is the function's name between a prefix and a suffix. The prefix of a vector function names the instruction
// set and the lanes, and has a "v" for each operand. Declaring a symbol that this glibc lacks does no harm.
#define SURI_SYMBOL(T, name, arity, prefix, suffix)                                                                    \
    __attribute__((const)) T name(SURI_OPERANDS_##arity(T, )) noexcept __asm__(prefix #name suffix);
#define SURI_VECTOR_1 "v_"
#define SURI_VECTOR_2 "vv_"
#define SURI_VECTOR(name, arity, set, doubles, floats)                                                                 \
    SURI_SYMBOL(Doubles<doubles>, name, arity, "_ZGV" set "N" #doubles SURI_VECTOR_##arity, "")                        \
    SURI_SYMBOL(Floats<floats>, name, arity, "_ZGV" set "N" #floats SURI_VECTOR_##arity, "f")

template <int W>
using Doubles = Register<double, W>;
template <int W>
using Floats = Register<float, W>;

#if defined(__AVX512F__) && defined(__FMA__)
#define SURI_VECTORS(...)                                                                                              \
    SURI_VECTOR(__VA_ARGS__, "b", 2, 4) SURI_VECTOR(__VA_ARGS__, "d", 4, 8) SURI_VECTOR(__VA_ARGS__, "e", 8, 16)
#elif defined(__AVX2__)
#define SURI_VECTORS(...) SURI_VECTOR(__VA_ARGS__, "b", 2, 4) SURI_VECTOR(__VA_ARGS__, "d", 4, 8)
#elif defined(__aarch64__)
#define SURI_VECTORS(...) SURI_VECTOR(__VA_ARGS__, "n", 2, 4)
#else
#define SURI_VECTORS(...) SURI_VECTOR(__VA_ARGS__, "b", 2, 4)
#endif

#define SURI_CALLED(name, arity)                                                                                       \
    SURI_SYMBOL(double, name, arity, "", "") SURI_SYMBOL(float, name, arity, "", "f") SURI_VECTORS(name, arity)
#define SURI_LIBM_routine SURI_CALLED
#define SURI_LIBM_power SURI_CALLED
#define SURI_LIBM_simple(name, arity)                                                                                  \
    SURI_FN double name(SURI_OPERANDS_##arity(double, )) {                                                             \
        return __builtin_##name(SURI_OPERANDS_##arity(, ));                                                            \
    }                                                                                                                  \
    SURI_FN float name(SURI_OPERANDS_##arity(float, )) {                                                               \
        return __builtin_##name##f(SURI_OPERANDS_##arity(, ));                                                         \
    }
#define SURI_LIBM(name, arity, cost, ...) SURI_LIBM_##cost(name, arity)

#endif

SURI_MATH_FUNCTIONS(SURI_LIBM)
SURI_POW(SURI_LIBM)

#undef SURI_LIBM
#undef SURI_LIBM_simple
#undef SURI_LIBM_power
#undef SURI_LIBM_routine
#undef SURI_CALLED
#undef SURI_VECTORS
#undef SURI_VECTOR
#undef SURI_VECTOR_2
#undef SURI_VECTOR_1
#undef SURI_SYMBOL

} // namespace suri::detail::libm
