#pragma once

#include <suri/core/vec.hpp>

namespace suri {

/// Holds two to four elements, named `x`, `y`, `z` and `w`. As in CUDA, a vector of two or four is aligned to its size,
/// up to 16 bytes, so that a GPU loads it with one instruction.
template <Bitwise T, int N>
    requires(N >= 2 && N <= 4)
struct ShortVec;

namespace detail {

template <class T, int N>
inline constexpr std::size_t short_vec_alignment =
    (sizeof(T) & (sizeof(T) - 1)) == 0 ? greater(lesser(sizeof(T) * N, 16), alignof(T)) : alignof(T);

} // namespace detail

template <Bitwise T>
struct alignas(detail::short_vec_alignment<T, 2>) ShortVec<T, 2> {
    SURI_FN constexpr T& operator[](int i) { return i == 0 ? x : y; }
    SURI_FN constexpr T const& operator[](int i) const { return i == 0 ? x : y; }

    T x, y;
};

template <Bitwise T>
struct ShortVec<T, 3> {
    SURI_FN constexpr T& operator[](int i) { return i == 0 ? x : i == 1 ? y : z; }
    SURI_FN constexpr T const& operator[](int i) const { return i == 0 ? x : i == 1 ? y : z; }

    T x, y, z;
};

template <Bitwise T>
struct alignas(detail::short_vec_alignment<T, 4>) ShortVec<T, 4> {
    SURI_FN constexpr T& operator[](int i) { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }
    SURI_FN constexpr T const& operator[](int i) const { return i == 0 ? x : i == 1 ? y : i == 2 ? z : w; }

    T x, y, z, w;
};

using Float2 = ShortVec<float, 2>;
using Float3 = ShortVec<float, 3>;
using Float4 = ShortVec<float, 4>;
using Double2 = ShortVec<double, 2>;
using Double3 = ShortVec<double, 3>;
using Double4 = ShortVec<double, 4>;
using Int2 = ShortVec<int, 2>;
using Int3 = ShortVec<int, 3>;
using Int4 = ShortVec<int, 4>;

namespace detail {

/// Returns the vector of `element(0)`, `element(1)` and so on.
template <class T, int N, class Element>
SURI_FN constexpr ShortVec<T, N> make_short_vec(Element const& element) {
    if constexpr (N == 2)
        return {static_cast<T>(element(0)), static_cast<T>(element(1))};
    else if constexpr (N == 3)
        return {static_cast<T>(element(0)), static_cast<T>(element(1)), static_cast<T>(element(2))};
    else
        return {static_cast<T>(element(0)), static_cast<T>(element(1)), static_cast<T>(element(2)),
                static_cast<T>(element(3))};
}

/// This admits the numbers that can be combined with elements of `T`. A fraction cannot be with integers.
template <class U, class T>
concept ScalarFor = std::same_as<U, T> || Integer<U> || (std::floating_point<U> && !Integer<T>);

} // namespace detail

// Arithmetic works element by element. A plain number is converted to the elements' type, and applies to each. The
// operands are copies, because nvcc loads a whole vector with one instruction only if it copies it.
#define SURI_SHORT_VEC_OPERATOR(op)                                                                                    \
    template <Bitwise T, int N>                                                                                        \
    SURI_FN constexpr ShortVec<T, N> operator op(ShortVec<T, N> a, ShortVec<T, N> b) {                                 \
        return detail::make_short_vec<T, N>([&](int i) SURI_ALWAYS_INLINE { return a[i] op b[i]; });                   \
    }                                                                                                                  \
    template <Bitwise T, int N, detail::ScalarFor<T> U>                                                                \
    SURI_FN constexpr ShortVec<T, N> operator op(ShortVec<T, N> a, U b) {                                              \
        return detail::make_short_vec<T, N>([&](int i) SURI_ALWAYS_INLINE { return a[i] op static_cast<T>(b); });      \
    }                                                                                                                  \
    template <Bitwise T, int N, detail::ScalarFor<T> U>                                                                \
    SURI_FN constexpr ShortVec<T, N> operator op(U a, ShortVec<T, N> b) {                                              \
        return detail::make_short_vec<T, N>([&](int i) SURI_ALWAYS_INLINE { return static_cast<T>(a) op b[i]; });      \
    }                                                                                                                  \
    template <Bitwise T, int N, class Other>                                                                           \
    SURI_FN constexpr auto operator op##=(ShortVec<T, N>& a, Other b)->decltype(a = a op b) {                          \
        return a = a op b;                                                                                             \
    }

SURI_SHORT_VEC_OPERATOR(+)
SURI_SHORT_VEC_OPERATOR(-)
SURI_SHORT_VEC_OPERATOR(*)
SURI_SHORT_VEC_OPERATOR(/)
#undef SURI_SHORT_VEC_OPERATOR

template <Bitwise T, int N>
SURI_FN constexpr ShortVec<T, N> operator-(ShortVec<T, N> a) {
    return detail::make_short_vec<T, N>([&](int i) SURI_ALWAYS_INLINE { return -a[i]; });
}

template <Bitwise T, int N>
SURI_FN constexpr bool operator==(ShortVec<T, N> a, ShortVec<T, N> b) {
    for (int i = 0; i < N; ++i)
        if (a[i] != b[i])
            return false;
    return true;
}

template <Bitwise T, int N>
SURI_FN constexpr auto dot(ShortVec<T, N> a, ShortVec<T, N> b) {
    auto total = a.x * b.x;
    for (int i = 1; i < N; ++i)
        total += a[i] * b[i];
    return total;
}

} // namespace suri
