#pragma once

#include <suri/kernel/math.hpp>

namespace suri {

/// A number with its derivative along one direction. A kernel that is written for any number type, and is given these,
/// computes a Jacobian-vector product. Comparisons look at the values alone.
template <Real T>
struct alignas(2 * sizeof(T)) Dual {
    Dual() = default;

    template <Number V, Number D = T>
    SURI_FN constexpr Dual(V its_value, D its_derivative = 0)
        : value(static_cast<T>(its_value)), derivative(static_cast<T>(its_derivative)) {}

    template <Real U>
    SURI_FN constexpr explicit(sizeof(U) > sizeof(T)) Dual(Dual<U> x) : Dual(x.value, x.derivative) {}

    /// The chain rule, for a function with this result and slope at the value. A derivative of zero stays zero, even
    /// if the slope is not finite.
    SURI_FN constexpr Dual through(T result, T slope) const { return {result, scaled(slope)}; }

    SURI_FN friend constexpr Dual operator+(Dual a) { return a; }
    SURI_FN friend constexpr Dual operator-(Dual a) { return {-a.value, -a.derivative}; }
    SURI_FN friend constexpr Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.derivative + b.derivative}; }
    SURI_FN friend constexpr Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.derivative - b.derivative}; }

    SURI_FN friend constexpr Dual operator*(Dual a, Dual b) {
        return {a.value * b.value, a.scaled(b.value) + b.scaled(a.value)};
    }

    SURI_FN friend constexpr Dual operator/(Dual a, Dual b) {
        T const quotient = a.value / b.value;
        T const change = a.derivative - b.scaled(quotient);
        return {quotient, change == 0 ? T{0} : change / b.value};
    }

    SURI_FN constexpr Dual& operator+=(Dual other) { return *this = *this + other; }
    SURI_FN constexpr Dual& operator-=(Dual other) { return *this = *this - other; }
    SURI_FN constexpr Dual& operator*=(Dual other) { return *this = *this * other; }
    SURI_FN constexpr Dual& operator/=(Dual other) { return *this = *this / other; }

    SURI_FN friend constexpr bool operator==(Dual a, Dual b) { return a.value == b.value; }
    SURI_FN friend constexpr bool operator<(Dual a, Dual b) { return a.value < b.value; }
    SURI_FN friend constexpr bool operator<=(Dual a, Dual b) { return a.value <= b.value; }
    SURI_FN friend constexpr bool operator>(Dual a, Dual b) { return b < a; }
    SURI_FN friend constexpr bool operator>=(Dual a, Dual b) { return b <= a; }

    T value;
    T derivative;

private:
    SURI_FN constexpr T scaled(T factor) const { return derivative == 0 ? T{0} : derivative * factor; }
};

// With x the argument's value and y the result's.
#define SURI_SLOPE(name, slope)                                                                                        \
    template <Real T>                                                                                                  \
    SURI_FN Dual<T> name(Dual<T> a) {                                                                                  \
        T const x = a.value;                                                                                           \
        T const y = name(x);                                                                                           \
        return a.through(y, slope);                                                                                    \
    }

// clang-format off
SURI_SLOPE(abs,   x < 0 ? T{-1} : x > 0 ? T{1} : T{0})
SURI_SLOPE(sqrt,  y == 0 ? T{0} : 1 / (2 * y))
SURI_SLOPE(cbrt,  y == 0 ? T{0} : 1 / (3 * y * y))
SURI_SLOPE(rsqrt, -y / (2 * x))
SURI_SLOPE(exp,   y)
SURI_SLOPE(exp2,  y * static_cast<T>(0.693147180559945309))
SURI_SLOPE(expm1, exp(x))
SURI_SLOPE(log,   1 / x)
SURI_SLOPE(log2,  static_cast<T>(1.442695040888963407) / x)
SURI_SLOPE(log10, static_cast<T>(0.434294481903251828) / x)
SURI_SLOPE(log1p, 1 / (1 + x))
SURI_SLOPE(sin,   cos(x))
SURI_SLOPE(cos,   -sin(x))
SURI_SLOPE(tan,   1 + y * y)
SURI_SLOPE(asin,  rsqrt((1 - x) * (1 + x)))
SURI_SLOPE(acos,  -rsqrt((1 - x) * (1 + x)))
SURI_SLOPE(atan,  1 / (1 + x * x))
SURI_SLOPE(sinh,  cosh(x))
SURI_SLOPE(cosh,  sinh(x))
SURI_SLOPE(tanh,  1 - y * y)
SURI_SLOPE(asinh, 1 / hypot(x, 1))
SURI_SLOPE(acosh, rsqrt((x - 1) * (x + 1)))
SURI_SLOPE(atanh, 1 / ((1 - x) * (1 + x)))
SURI_SLOPE(erf,   static_cast<T>(1.128379167095512574) * exp(-x * x))
SURI_SLOPE(erfc,  static_cast<T>(-1.128379167095512574) * exp(-x * x))
SURI_SLOPE(floor, T{0})
SURI_SLOPE(ceil,  T{0})
SURI_SLOPE(trunc, T{0})
SURI_SLOPE(round, T{0})
SURI_SLOPE(rint,  T{0})
// clang-format on
#undef SURI_SLOPE

namespace detail {

template <Real T>
SURI_FN Dual<T> through_both(Dual<T> a, Dual<T> b, T result, T slope_a, T slope_b) {
    return {result, a.through(result, slope_a).derivative + b.through(result, slope_b).derivative};
}

template <Real T>
SURI_FN Dual<T> dual_pow(Dual<T> a, Dual<T> b) {
    T const y = pow(a.value, b.value);
    bool const flat = b.value == 0 || (a.value == 0 && b.value < 1);
    return through_both(a, b, y, flat ? T{0} : b.value * pow(a.value, b.value - 1),
                        a.value > 0 && b.derivative != 0 ? y * log(a.value) : T{0});
}

template <Real T>
SURI_FN Dual<T> dual_hypot(Dual<T> a, Dual<T> b) {
    T const r = hypot(a.value, b.value);
    return r == 0 ? Dual<T>(r) : through_both(a, b, r, a.value / r, b.value / r);
}

template <Real T>
SURI_FN Dual<T> dual_atan2(Dual<T> a, Dual<T> b) {
    T const r = hypot(a.value, b.value);
    T const angle = atan2(a.value, b.value);
    return r == 0 ? Dual<T>(angle) : through_both(a, b, angle, b.value / r / r, -a.value / r / r);
}

} // namespace detail

// Either operand may be a plain number.
#define SURI_OF_TWO(name, result)                                                                                      \
    template <Real T>                                                                                                  \
    SURI_FN Dual<T> name(Dual<T> const& a, Dual<T> const& b) {                                                         \
        return result;                                                                                                 \
    }                                                                                                                  \
    template <Real T, Number U>                                                                                        \
    SURI_FN Dual<T> name(Dual<T> const& a, U b) {                                                                      \
        return name(a, Dual<T>(b));                                                                                    \
    }                                                                                                                  \
    template <Number U, Real T>                                                                                        \
    SURI_FN Dual<T> name(U a, Dual<T> const& b) {                                                                      \
        return name(Dual<T>(a), b);                                                                                    \
    }

SURI_OF_TWO(min, b < a ? b : a)
SURI_OF_TWO(max, a < b ? b : a)
SURI_OF_TWO(copysign, abs(a) * copysign(T{1}, b.value))
SURI_OF_TWO(pow, detail::dual_pow(a, b))
SURI_OF_TWO(hypot, detail::dual_hypot(a, b))
SURI_OF_TWO(atan2, detail::dual_atan2(a, b))
#undef SURI_OF_TWO

template <Real T>
SURI_FN Dual<T> clamp(Dual<T> const& x, std::type_identity_t<Dual<T>> const& lo,
                      std::type_identity_t<Dual<T>> const& hi) {
    return suri::min(suri::max(x, lo), hi);
}

template <Real T>
SURI_FN Dual<T> fma(Dual<T> x, std::type_identity_t<Dual<T>> y, std::type_identity_t<Dual<T>> z) {
    return {fma(x.value, y.value, z.value), (x * y + z).derivative};
}

/// These look at the value.
template <Real T>
SURI_FN bool isnan(Dual<T> x) {
    return isnan(x.value);
}

template <Real T>
SURI_FN bool isinf(Dual<T> x) {
    return isinf(x.value);
}

template <Real T>
SURI_FN bool isfinite(Dual<T> x) {
    return isfinite(x.value);
}

} // namespace suri
