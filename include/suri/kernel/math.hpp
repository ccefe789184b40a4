// The C library's functions for `float` and `double`, on the host and in kernels.
#pragma once

#include <suri/core/integer.hpp>
#include <suri/core/math_functions.hpp>

// The host's builtins need no <cmath>, which is slow to parse.
#if SURI_DEVICE_PASS
#define SURI_CALL(name, ...)                                                                                           \
    if constexpr (std::same_as<T, float>)                                                                              \
        return ::name##f(__VA_ARGS__);                                                                                 \
    else                                                                                                               \
        return ::name(__VA_ARGS__);
#else
#define SURI_CALL(name, ...)                                                                                           \
    if constexpr (std::same_as<T, float>)                                                                              \
        return __builtin_##name##f(__VA_ARGS__);                                                                       \
    else                                                                                                               \
        return __builtin_##name(__VA_ARGS__);
#endif

#define SURI_FUNCTION_1(name)                                                                                          \
    template <Real T>                                                                                                  \
    SURI_FN T name(T x) {                                                                                              \
        SURI_CALL(name, x)                                                                                             \
    }

// The first argument sets the precision, so that a literal does not turn a float's arithmetic into a double's. If
// the first is an integer, the result is a double, as in <cmath>.
#define SURI_FUNCTION_2(name)                                                                                          \
    template <Real T, Number U>                                                                                        \
    SURI_FN T name(T x, U y) {                                                                                         \
        SURI_CALL(name, x, static_cast<T>(y))                                                                          \
    }                                                                                                                  \
    template <Integer J, Number U>                                                                                     \
    SURI_FN constexpr double name(J x, U y) {                                                                          \
        using T = double;                                                                                              \
        SURI_CALL(name, static_cast<T>(x), static_cast<T>(y))                                                          \
    }

namespace suri {

#define SURI_FUNCTION(name, arity, ...) SURI_FUNCTION_##arity(name)
SURI_MATH_FUNCTIONS(SURI_FUNCTION)
SURI_POW(SURI_FUNCTION)
SURI_FUNCTION_1(sqrt)

/// Returns `x * y + z`, rounded once.
template <Real T>
SURI_FN T fma(T x, std::type_identity_t<T> y, std::type_identity_t<T> z) {
    SURI_CALL(fma, x, y, z)
}

template <Real T>
SURI_FN long lround(T x) {
    return static_cast<long>(round(x));
}

template <Real T>
SURI_FN long long llround(T x) {
    return static_cast<long long>(round(x));
}

template <Real T>
SURI_FN void sincos(T x, T* sine, T* cosine) {
#if SURI_DEVICE_PASS
    SURI_CALL(sincos, x, sine, cosine)
#else
    *sine = sin(x);
    *cosine = cos(x);
#endif
}

template <Real T>
SURI_FN T rsqrt(T x) {
#if SURI_DEVICE_PASS
    SURI_CALL(rsqrt, x)
#else
    return 1 / sqrt(x);
#endif
}

template <Number T>
SURI_FN T abs(T x) {
    if constexpr (Real<T>) {
        SURI_CALL(fabs, x)
    } else if constexpr (std::is_signed_v<T>) {
        return x < 0 ? static_cast<T>(-x) : x;
    } else {
        return x;
    }
}

namespace detail {

/// A real first argument sets the precision. If the first is an integer, the common type is used, so that no other
/// argument loses its fraction.
template <class T, class... Rest>
using ResultOf = std::conditional_t<Real<T>, T, std::common_type_t<T, Rest...>>;

} // namespace detail

/// These behave as `std::min` and `std::max` do: if either number is NaN, the result is `a`.
template <Number T, Number U>
SURI_FN constexpr detail::ResultOf<T, U> min(T a, U b) {
    using R = detail::ResultOf<T, U>;
    return detail::lesser(static_cast<R>(a), static_cast<R>(b));
}

template <Number T, Number U>
SURI_FN constexpr detail::ResultOf<T, U> max(T a, U b) {
    using R = detail::ResultOf<T, U>;
    return detail::greater(static_cast<R>(a), static_cast<R>(b));
}

template <Number T, Number U, Number V>
SURI_FN constexpr detail::ResultOf<T, U, V> clamp(T x, U lo, V hi) {
    return suri::min(suri::max(x, lo), hi);
}

template <Real T>
SURI_FN bool isnan(T x) {
    return x != x;
}

template <Real T>
SURI_FN bool isinf(T x) {
    return abs(x) == static_cast<T>(__builtin_huge_val());
}

template <Real T>
SURI_FN bool isfinite(T x) {
    return abs(x) < static_cast<T>(__builtin_huge_val());
}

} // namespace suri

#undef SURI_FUNCTION_2
#undef SURI_FUNCTION_1
#undef SURI_FUNCTION
#undef SURI_CALL
