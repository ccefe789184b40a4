// Dual numbers, which give forward-mode derivatives in kernels.
#pragma once

#include <suri/kernel/math.hpp>
#include <suri/simd/math.hpp>

namespace suri {

/// Holds a number and its derivative along one direction. A kernel that is generic in its number type computes a
/// Jacobian-vector product when it is given dual numbers. Comparisons look at the values alone.
template <Real T>
struct alignas(2 * sizeof(T)) Dual {
    Dual() = default;

    template <Number V, Number D = T>
    SURI_FN constexpr Dual(V its_value, D its_derivative = 0)
        : value(static_cast<T>(its_value)), derivative(static_cast<T>(its_derivative)) {}

    template <Real U>
    SURI_FN constexpr explicit(sizeof(U) > sizeof(T)) Dual(Dual<U> x) : Dual(x.value, x.derivative) {}

    /// Applies the chain rule for a function that has this result and slope at `value`. A derivative of zero stays
    /// zero, even if the slope is not finite.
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

// In `slope`, x is the argument's value and y is the result's value.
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
SURI_SLOPE(rsqrt, -y / (2 * x))
// clang-format on
#undef SURI_SLOPE

namespace detail {

/// This is the `t` of the derivatives in core/math_functions.hpp. Once it is zero, it stays zero, whatever the slope.
template <Real T>
struct Tangent {
    using Slope = Pack<T, 1>;

    SURI_FN Tangent operator-() const { return {-value}; }
    SURI_FN Tangent operator+(Tangent other) const { return {value + other.value}; }
    SURI_FN Tangent operator*(Slope slope) const { return {value == 0 || slope[0] == 0 ? T{0} : value * slope[0]}; }
    SURI_FN Tangent operator/(Slope slope) const { return {value == 0 ? T{0} : value / slope[0]}; }
    SURI_FN Tangent where(Mask<T, 1> condition) const { return {condition[0] ? value : T{0}}; }

    T value;
};

/// Returns `result` with its derivative, which sums `rule(i, t, a, b, y)` over the operands whose derivative is not
/// zero.
template <Real T>
SURI_FN Dual<T> by_rule(T result, Dual<T> a, Dual<T> b, auto const& rule) {
    using Slope = Pack<T, 1>;
    auto const part = [&](int i, T t) SURI_ALWAYS_INLINE {
        return t == 0 ? T{0} : rule(i, Tangent<T>{t}, Slope(a.value), Slope(b.value), Slope(result)).value;
    };
    return {result, part(0, a.derivative) + part(1, b.derivative)};
}

template <Real T>
SURI_FN Dual<T> dual_pow(Dual<T> a, Dual<T> b) {
    T const y = pow(a.value, b.value);
    bool const flat = b.value == 0 || (a.value == 0 && b.value < 1);
    T const along_a = flat ? T{0} : b.value * pow(a.value, b.value - 1);
    T const along_b = a.value > 0 && b.derivative != 0 ? y * log(a.value) : T{0};
    return {y, a.through(y, along_a).derivative + b.through(y, along_b).derivative};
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
SURI_OF_TWO(pow, detail::dual_pow(a, b))

namespace detail::slopes {
#define SURI_RULE(name, arity, cost, on_x86, on_arm, derivative)                                                       \
    struct name##_rule {                                                                                               \
        template <class D, class X>                                                                                    \
        SURI_FN D operator()([[maybe_unused]] int i, D t, [[maybe_unused]] X a, [[maybe_unused]] X b,                  \
                             [[maybe_unused]] X y) const {                                                             \
            return derivative;                                                                                         \
        }                                                                                                              \
    };
SURI_MATH_FUNCTIONS(SURI_RULE)
#undef SURI_RULE
} // namespace detail::slopes

#define SURI_DUAL_1(name)                                                                                              \
    template <Real T>                                                                                                  \
    SURI_FN Dual<T> name(Dual<T> a) {                                                                                  \
        return detail::by_rule(name(a.value), a, Dual<T>(0), detail::slopes::name##_rule{});                           \
    }
#define SURI_DUAL_2(name)                                                                                              \
    SURI_OF_TWO(name, detail::by_rule(name(a.value, b.value), a, b, detail::slopes::name##_rule{}))
#define SURI_DUAL(name, arity, ...) SURI_DUAL_##arity(name)
SURI_MATH_FUNCTIONS(SURI_DUAL)

#undef SURI_DUAL
#undef SURI_DUAL_2
#undef SURI_DUAL_1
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

/// `isnan`, `isinf` and `isfinite` ignore the derivative.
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
