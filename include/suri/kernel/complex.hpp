#pragma once

#include <suri/kernel/math.hpp>

#ifdef Complex
#error "Complex is a macro, as after <X11/Xlib.h>, and hides suri::Complex; #undef it before including Suri"
#undef Complex
#endif

namespace suri {

template <Real T>
class Complex;

namespace detail {

template <class Z>
inline constexpr bool is_own_complex = false;
template <class T>
inline constexpr bool is_own_complex<Complex<T>> = true;

/// This admits `std::complex`, and similar types of other libraries, without including <complex>, which is slow to
/// parse.
template <class Z>
concept OtherComplex = !is_own_complex<Z> && requires(Z z) { z.imag(z.real()); };

template <class Z>
concept AnyComplex = is_own_complex<Z> || OtherComplex<Z>;

} // namespace detail

/// This complex number works in kernels, where `std::complex` does not. It converts to and from `std::complex` and has
/// the same layout, but is aligned so that a GPU loads it with one instruction. Only division takes special care of
/// infinite parts.
template <Real T>
class alignas(2 * sizeof(T)) Complex {
public:
    using value_type = T; // NOLINT(readability-identifier-naming): as in std::complex

    Complex() = default;

    template <Number Re, Number Im = T>
    SURI_FN constexpr Complex(Re re, Im im = 0) : re_(static_cast<T>(re)), im_(static_cast<T>(im)) {}

    template <Real U>
    SURI_FN constexpr explicit(sizeof(U) > sizeof(T)) Complex(Complex<U> z) : Complex(z.real(), z.imag()) {}

    template <detail::OtherComplex Other>
    constexpr explicit(sizeof(Other) > 2 * sizeof(T)) Complex(Other const& z) : Complex(z.real(), z.imag()) {}

    template <template <class> class Other>
        requires detail::OtherComplex<Other<T>>
    constexpr operator Other<T>() const {
        return {re_, im_};
    }

    /// Unlike an implicit conversion, an assignment may lose precision.
    template <detail::AnyComplex Other>
        requires(sizeof(Other) > 2 * sizeof(T))
    SURI_FN constexpr Complex& operator=(Other const& z) {
        *this = Complex(z.real(), z.imag());
        return *this;
    }

    SURI_FN constexpr T real() const { return re_; }
    SURI_FN constexpr T imag() const { return im_; }
    SURI_FN constexpr void real(T re) { re_ = re; }
    SURI_FN constexpr void imag(T im) { im_ = im; }

    SURI_FN friend constexpr bool operator==(Complex a, Complex b) { return a.re_ == b.re_ && a.im_ == b.im_; }
    SURI_FN friend constexpr Complex operator+(Complex a) { return a; }
    SURI_FN friend constexpr Complex operator-(Complex a) { return {-a.re_, -a.im_}; }
    SURI_FN friend constexpr Complex operator+(Complex a, Complex b) { return {a.re_ + b.re_, a.im_ + b.im_}; }
    SURI_FN friend constexpr Complex operator-(Complex a, Complex b) { return {a.re_ - b.re_, a.im_ - b.im_}; }

    SURI_FN friend constexpr Complex operator*(Complex a, Complex b) {
        return {a.re_ * b.re_ - a.im_ * b.im_, a.re_ * b.im_ + a.im_ * b.re_};
    }

    /// The special cases follow C: a nonzero number over zero is infinite, an infinite number over a finite one is
    /// infinite, and a finite number over an infinite one is zero.
    SURI_FN friend Complex operator/(Complex a, Complex b) {
        constexpr auto infinity = static_cast<T>(__builtin_huge_val());
        if (b == 0)
            return a * copysign(infinity, b.re_);
        auto const quotient = a.over(b);
        if (!isnan(quotient.re_) || !isnan(quotient.im_))
            return quotient;
        if (a.is_infinite() && b.is_finite())
            return a.direction() * Complex(b.re_, -b.im_) * infinity;
        if (a.is_finite() && b.is_infinite())
            return a * Complex(b.direction().re_, -b.direction().im_) * 0;
        return quotient;
    }

    // These overloads for a real operand keep the sign of a zero imaginary part, which decides the side of a branch
    // cut.
    template <Number U>
    SURI_FN friend constexpr Complex operator+(Complex a, U b) {
        return {a.re_ + static_cast<T>(b), a.im_};
    }

    template <Number U>
    SURI_FN friend constexpr Complex operator+(U a, Complex b) {
        return b + a;
    }

    template <Number U>
    SURI_FN friend constexpr Complex operator-(U a, Complex b) {
        return -b + a;
    }

    template <Number U>
    SURI_FN friend constexpr Complex operator*(Complex a, U b) {
        return {a.re_ * static_cast<T>(b), a.im_ * static_cast<T>(b)};
    }

    template <Number U>
    SURI_FN friend constexpr Complex operator*(U a, Complex b) {
        return b * a;
    }

    template <Number U>
    SURI_FN friend constexpr Complex operator/(Complex a, U b) {
        return {a.re_ / static_cast<T>(b), a.im_ / static_cast<T>(b)};
    }

#define SURI_COMPOUND(sign)                                                                                            \
    SURI_FN constexpr Complex& operator sign##=(Complex other) { return *this = *this sign other; }                    \
    template <Number U>                                                                                                \
    SURI_FN constexpr Complex& operator sign##=(U other) {                                                             \
        return *this = *this sign other;                                                                               \
    }                                                                                                                  \
    template <detail::AnyComplex Other>                                                                                \
        requires(sizeof(Other) > 2 * sizeof(T))                                                                        \
    SURI_FN constexpr Complex& operator sign##=(Other const& other) {                                                  \
        return *this sign## = Complex(other.real(), other.imag());                                                     \
    }                                                                                                                  \
    template <detail::OtherComplex Other>                                                                              \
    friend constexpr Other& operator sign##=(Other & other, Complex z) {                                               \
        using Part = decltype(other.real());                                                                           \
        return other sign## = Other(static_cast<Part>(z.re_), static_cast<Part>(z.im_));                               \
    }

    SURI_COMPOUND(+)
    SURI_COMPOUND(-)
    SURI_COMPOUND(*)
    SURI_COMPOUND(/)
#undef SURI_COMPOUND

private:
    // This is Smith's method. It avoids the square of the divisor, which would overflow long before the quotient does.
    SURI_FN Complex over(Complex b) const {
        auto a = *this;
        if (abs(b.re_) < abs(b.im_)) {
            a = {a.im_, -a.re_};
            b = {b.im_, -b.re_};
        }
        T const ratio = b.im_ / b.re_;
        return Complex(a.re_ + a.im_ * ratio, a.im_ - a.re_ * ratio) / (b.re_ + b.im_ * ratio);
    }

    SURI_FN bool is_finite() const { return isfinite(re_) && isfinite(im_); }
    SURI_FN bool is_infinite() const { return isinf(re_) || isinf(im_); }

    /// For an infinite number, returns ±1 for each infinite part and ±0 for a finite part.
    SURI_FN Complex direction() const { return {copysign(T(isinf(re_)), re_), copysign(T(isinf(im_)), im_)}; }

    T re_;
    T im_;
};

template <Real T>
SURI_GUIDE Complex(T, T) -> Complex<T>;

template <Real T>
SURI_FN constexpr T real(Complex<T> z) {
    return z.real();
}

template <Real T>
SURI_FN constexpr T imag(Complex<T> z) {
    return z.imag();
}

template <Real T>
SURI_FN constexpr Complex<T> conj(Complex<T> z) {
    return {z.real(), -z.imag()};
}

/// Returns the square of the magnitude.
template <Real T>
SURI_FN constexpr T norm(Complex<T> z) {
    return z.real() * z.real() + z.imag() * z.imag();
}

template <Real T>
SURI_FN T abs(Complex<T> z) {
    return hypot(z.real(), z.imag());
}

template <Real T>
SURI_FN T arg(Complex<T> z) {
    return atan2(z.imag(), z.real());
}

template <Real T>
SURI_FN Complex<T> polar(T magnitude, std::type_identity_t<T> angle) {
    return {magnitude * cos(angle), magnitude * sin(angle)};
}

template <Real T>
SURI_FN Complex<T> exp(Complex<T> z) {
    return polar(exp(z.real()), z.imag());
}

template <Real T>
SURI_FN Complex<T> log(Complex<T> z) {
    return {log(abs(z)), arg(z)};
}

/// Returns the root whose real part is not negative.
template <Real T>
SURI_FN Complex<T> sqrt(Complex<T> z) {
    T const larger = sqrt(abs(z) / 2 + abs(z.real()) / 2);
    if (larger == 0)
        return {0, z.imag()};
    T const smaller = abs(z.imag()) / (2 * larger);
    if (z.real() < 0)
        return {smaller, copysign(larger, z.imag())};
    return {larger, copysign(smaller, z.imag())};
}

template <Real T>
SURI_FN Complex<T> pow(Complex<T> base, std::type_identity_t<Complex<T>> exponent) {
    if (base == 0)
        return pow(T(0), exponent.real());
    return exp(exponent * log(base));
}

template <class Base, Real T>
    requires Number<Base> || detail::OtherComplex<Base>
SURI_FN Complex<T> pow(Base const& base, Complex<T> exponent) {
    return pow(Complex<T>(base), exponent);
}

template <Real T>
SURI_FN Complex<T> sin(Complex<T> z) {
    return {sin(z.real()) * cosh(z.imag()), cos(z.real()) * sinh(z.imag())};
}

template <Real T>
SURI_FN Complex<T> cos(Complex<T> z) {
    return {cos(z.real()) * cosh(z.imag()), -sin(z.real()) * sinh(z.imag())};
}

} // namespace suri
