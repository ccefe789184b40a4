// What a translated stage uses at one point: Fortran's arrays, its reductions and its intrinsic functions.
#pragma once

#include <suri/core/box.hpp>
#include <suri/kernel/math.hpp>

#include <cstddef>

namespace suri::detail::port {

/// A stage is compiled in both modes on a CPU, and in the careful mode alone on a GPU.
enum class Mode : std::uint8_t {
    fast,    ///< All accesses lie within their arrays, and rows have stride 1 unless an array is `strided`.
    careful, ///< It tests the accesses of `guarded` arrays, and takes any stride.
};

/// These flags describe an `Array`. The first three say which of the stage's indices it takes.
enum Use : std::uint8_t { x = 1, y = 2, z = 4, strided = 8, guarded = 16 };

/// Says where an array's element lies for each index of a stage.
struct ArrayView {
    std::byte* origin = nullptr;
    Vec<3> pitches;
    /// These bound the indices whose element exists.
    Vec<3, int> lo;
    Vec<3, int> hi;
};

/// A stage computes both sides of an `if`, so it may name an element that does not exist and that the Fortran would not
/// touch. Such an element reads as zero, and is not written.
template <Mode M, Number T, int Uses = 0>
struct Array : ArrayView {
    SURI_FN T operator()(std::same_as<Index> auto... indices) const {
        auto const at = point(indices...);
        return exists(at) ? element(at) : T{};
    }

    SURI_FN void set(T value, std::same_as<Index> auto... indices) const {
        if (auto const at = point(indices...); exists(at))
            element(at) = value;
    }

private:
    struct Point {
        Index i, j, k;
    };

    SURI_FN static Point point(Index first = 0, Index second = 0, Index third = 0) {
        constexpr int axes = Uses & (x | y | z);
        return {first, (Uses & x) != 0 ? second : first, axes == (x | y | z) ? third : axes == z ? first : second};
    }

    SURI_FN bool exists([[maybe_unused]] Point at) const {
        if constexpr (M == Mode::fast || (Uses & guarded) == 0)
            return true;
        else
            return is_within<0>(at.i) && is_within<1>(at.j) && is_within<2>(at.k);
    }

    template <int Axis>
    SURI_FN bool is_within(Index index) const {
        return (Uses >> Axis & 1) == 0 ? lo[Axis] < hi[Axis] : lo[Axis] <= index && index < hi[Axis];
    }

    SURI_FN T& element(Point at) const {
        // With the row's address apart, neighbours along x share a register.
        T* row = reinterpret_cast<T*>(origin);
        if constexpr ((Uses & y) != 0)
            row += at.j * pitches[1];
        if constexpr ((Uses & z) != 0)
            row += at.k * pitches[2];
        if constexpr ((Uses & x) == 0)
            return *row;
        else
            return row[M == Mode::fast && (Uses & strided) == 0 ? at.i : at.i * pitches[0]];
    }
};

/// The functions that C++ lacks, or defines otherwise than Fortran.
namespace fortran {

/// Both sides of an `if` are computed, so a division by zero must not trap.
template <Integer T>
SURI_FN T quotient(T a, T b) {
    return b == 0 ? T{0} : static_cast<T>(a / b);
}

template <Integer T>
SURI_FN T mod(T a, T b) {
    return b == 0 ? T{0} : static_cast<T>(a % b);
}

template <Real T>
SURI_FN T mod(T a, T b) {
    return suri::fmod(a, b);
}

template <Number T>
SURI_FN T sign(T a, T b) {
    if constexpr (std::same_as<T, double>)
        return __builtin_copysign(a, b);
    else if constexpr (std::same_as<T, float>)
        return __builtin_copysignf(a, b);
    else
        return (a < 0) == (b < 0) ? a : -a;
}

template <Number T>
SURI_FN T modulo(T a, T b) {
    T const rest = mod(a, b);
    return rest == 0 ? sign(rest, b) : (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Multiplies in the same order as gfortran does for an exponent that it does not know.
template <Real T>
SURI_FN T power(T base, int exponent) {
    auto bits = exponent < 0 ? 0U - static_cast<unsigned>(exponent) : static_cast<unsigned>(exponent);
    T result = bits % 2 != 0 ? base : 1;
    for (bits /= 2; bits != 0; bits /= 2) {
        base *= base;
        result = bits % 2 != 0 ? result * base : result;
    }
    return exponent < 0 ? 1 / result : result;
}

/// Unlike `?:`, this has computed both values, which lets the compiler vectorise.
template <class T>
SURI_FN T merge(T yes, T no, bool condition) {
    return condition ? yes : no;
}

template <Number T>
SURI_FN T max(T a, T b) {
    return a > b ? a : b;
}

template <Number T>
SURI_FN T min(T a, T b) {
    return a < b ? a : b;
}

} // namespace fortran
} // namespace suri::detail::port
