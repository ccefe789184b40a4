#pragma once

#include <suri/kernel/math.hpp>

#ifdef Complex
#error "Complex is a macro, as after <X11/Xlib.h>, and hides suri::Complex; #undef it before including Suri"
#undef Complex
#endif

namespace suri {

/// A complex number for kernels, where `std::complex` does not work. It converts to and from that, and has its layout
/// with the alignment that lets a GPU load it at once. Infinite parts get no special care.
template <Real T>
class alignas(2 * sizeof(T)) Complex {
public:
    Complex() = default;

    template <Number Re, Number Im = T>
    SURI_FN constexpr Complex(Re re, Im im = 0) : re_(static_cast<T>(re)), im_(static_cast<T>(im)) {}

    template <Real U>
    SURI_FN constexpr explicit(sizeof(U) > sizeof(T)) Complex(Complex<U> z) : Complex(z.real(), z.imag()) {}

    template <template <class> class Other>
        requires requires(Other<T> z) { z.imag(z.real()); }
    constexpr Complex(Other<T> const& z) : re_(z.real()), im_(z.imag()) {}

    template <template <class> class Other>
        requires requires(Other<T> z) { z.imag(z.real()); }
    constexpr operator Other<T>() const {
        return {re_, im_};
    }

    SURI_FN constexpr T real() const { return re_; }
    SURI_FN constexpr T imag() const { return im_; }

    SURI_FN friend constexpr bool operator==(Complex a, Complex b) { return a.re_ == b.re_ && a.im_ == b.im_; }
    SURI_FN friend constexpr Complex operator-(Complex a) { return {-a.re_, -a.im_}; }
    SURI_FN friend constexpr Complex operator+(Complex a, Complex b) { return {a.re_ + b.re_, a.im_ + b.im_}; }
    SURI_FN friend constexpr Complex operator-(Complex a, Complex b) { return {a.re_ - b.re_, a.im_ - b.im_}; }

    SURI_FN friend constexpr Complex operator*(Complex a, Complex b) {
        return {a.re_ * b.re_ - a.im_ * b.im_, a.re_ * b.im_ + a.im_ * b.re_};
    }

    // Smith's method: the divisor's square would overflow long before the quotient does.
    SURI_FN friend Complex operator/(Complex a, Complex b) {
        if (abs(b.re_) < abs(b.im_)) {
            a = {a.im_, -a.re_};
            b = {b.im_, -b.re_};
        }
        T const ratio = b.im_ / b.re_;
        return Complex(a.re_ + a.im_ * ratio, a.im_ - a.re_ * ratio) / (b.re_ + b.im_ * ratio);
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

    SURI_FN constexpr Complex& operator+=(Complex other) { return *this = *this + other; }
    SURI_FN constexpr Complex& operator-=(Complex other) { return *this = *this - other; }
    SURI_FN constexpr Complex& operator*=(std::convertible_to<Complex> auto other) { return *this = *this * other; }
    SURI_FN Complex& operator/=(std::convertible_to<Complex> auto other) { return *this = *this / other; }

private:
    T re_;
    T im_;
};

template <Real T>
SURI_GUIDE Complex(T, T) -> Complex<T>;

template <Real T>
SURI_FN constexpr Complex<T> conj(Complex<T> z) {
    return {z.real(), -z.imag()};
}

/// The square of the magnitude.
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

/// The root whose real part is not negative.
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

template <Real T>
SURI_FN Complex<T> sin(Complex<T> z) {
    return {sin(z.real()) * cosh(z.imag()), cos(z.real()) * sinh(z.imag())};
}

template <Real T>
SURI_FN Complex<T> cos(Complex<T> z) {
    return {cos(z.real()) * cosh(z.imag()), -sin(z.real()) * sinh(z.imag())};
}

} // namespace suri
