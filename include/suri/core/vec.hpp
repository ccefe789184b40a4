#pragma once

#include <suri/core/integer.hpp>

#include <cstddef>
#include <utility>

namespace suri {

/// Holds a position, size or offset along `N` axes. Axis 0 is x, the fastest in memory. Arithmetic works axis by axis,
/// and a plain number applies to every axis. `Vec<1>` converts to and from a number.
template <int N, Number T = Index>
    requires(N >= 1)
class Vec {
public:
    static constexpr int rank = N;

    constexpr Vec() = default;

    template <Number... Ts>
        requires(sizeof...(Ts) == N && (std::floating_point<T> || (Integer<Ts> && ...)))
    SURI_FN constexpr Vec(Ts... values) : values_{static_cast<T>(values)...} {}

    /// The conversion is implicit only if it cannot lose anything.
    template <Number U>
    SURI_FN constexpr explicit(sizeof(U) > sizeof(T) || Integer<U> != Integer<T>) Vec(Vec<N, U> const& other) {
        for (int axis = 0; axis < N; ++axis)
            values_[axis] = static_cast<T>(other[axis]);
    }

    SURI_FN static constexpr Vec all(T value) {
        Vec result;
        for (int axis = 0; axis < N; ++axis)
            result[axis] = value;
        return result;
    }

    SURI_FN constexpr operator T() const
        requires(N == 1)
    {
        return values_[0];
    }

    SURI_FN constexpr T& operator[](int axis) { return values_[axis]; }
    SURI_FN constexpr T operator[](int axis) const { return values_[axis]; }

    /// This allows structured bindings, as in `auto [i, j] = position`.
    template <std::size_t Axis>
    SURI_FN constexpr T get() const {
        return values_[Axis];
    }

private:
    T values_[static_cast<std::size_t>(N)]{};
};

template <Integer... Ts>
SURI_GUIDE Vec(Ts...) -> Vec<sizeof...(Ts)>;

/// This admits an integer, or a position on one axis as `elements` gives it.
template <class T>
concept Ordinal = Integer<T> || std::same_as<T, Vec<1>> || std::same_as<T, Vec<1, std::int32_t>>;

namespace detail {

/// This admits the numbers that can be combined with a vector of `T`.
template <class N, class T>
concept Factor = Integer<N> || (std::floating_point<N> && std::floating_point<T>);

} // namespace detail

#define SURI_VEC_OPERATOR(op, condition)                                                                               \
    template <int N, Number A, Number B>                                                                               \
        requires(condition)                                                                                            \
    SURI_FN constexpr auto operator op(Vec<N, A> const& a, Vec<N, B> const& b) {                                       \
        using T = std::common_type_t<A, B>;                                                                            \
        Vec<N, T> result;                                                                                              \
        for (int axis = 0; axis < N; ++axis)                                                                           \
            result[axis] = static_cast<T>(a[axis]) op static_cast<T>(b[axis]);                                         \
        return result;                                                                                                 \
    }                                                                                                                  \
    template <int N, Number A, detail::Factor<A> B>                                                                    \
        requires(condition)                                                                                            \
    SURI_FN constexpr auto operator op(Vec<N, A> const& a, B b) {                                                      \
        return a op Vec<N, B>::all(b);                                                                                 \
    }                                                                                                                  \
    template <int N, Number B, detail::Factor<B> A>                                                                    \
        requires(condition)                                                                                            \
    SURI_FN constexpr auto operator op(A a, Vec<N, B> const& b) {                                                      \
        return Vec<N, A>::all(a) op b;                                                                                 \
    }                                                                                                                  \
    template <int N, Number A, class B>                                                                                \
    SURI_FN constexpr auto operator op##=(Vec<N, A>& a, B const& b)->decltype(a = Vec<N, A>(a op b)) {                 \
        return a = Vec<N, A>(a op b);                                                                                  \
    }

SURI_VEC_OPERATOR(+, true)
SURI_VEC_OPERATOR(-, true)
SURI_VEC_OPERATOR(*, true)
SURI_VEC_OPERATOR(/, true)
// A `Vec<1>` converts to a number, and so has `%` and the unary `-` already. Their results stay plain numbers.
SURI_VEC_OPERATOR(%, N > 1 && Integer<A> && Integer<B>)
#undef SURI_VEC_OPERATOR

template <int N, Number T>
    requires(N > 1)
SURI_FN constexpr Vec<N, T> operator-(Vec<N, T> v) {
    for (int axis = 0; axis < N; ++axis)
        v[axis] = static_cast<T>(-v[axis]);
    return v;
}

template <int N, Number A, Number B>
SURI_FN constexpr bool operator==(Vec<N, A> const& a, Vec<N, B> const& b) {
    for (int axis = 0; axis < N; ++axis)
        if (a[axis] != b[axis])
            return false;
    return true;
}

template <int N, Number T>
SURI_FN constexpr T product(Vec<N, T> const& v) {
    // Integers multiply as unsigned, because the product may overflow before a later factor of zero makes it right.
    using Wide = std::conditional_t<Integer<T>, std::uint64_t, T>;
    Wide result = 1;
    for (int axis = 0; axis < N; ++axis)
        result *= static_cast<Wide>(v[axis]);
    return static_cast<T>(result);
}

template <int N, Number T>
SURI_FN constexpr Vec<N, T> min(Vec<N, T> a, Vec<N, T> const& b) {
    for (int axis = 0; axis < N; ++axis)
        a[axis] = detail::lesser(a[axis], b[axis]);
    return a;
}

template <int N, Number T>
SURI_FN constexpr Vec<N, T> max(Vec<N, T> a, Vec<N, T> const& b) {
    for (int axis = 0; axis < N; ++axis)
        a[axis] = detail::greater(a[axis], b[axis]);
    return a;
}

template <int N, Integer T>
SURI_FN constexpr Vec<N, T> ceil_div(Vec<N, T> counts, Vec<N, T> const& divisors) {
    for (int axis = 0; axis < N; ++axis)
        counts[axis] = ceil_div(counts[axis], divisors[axis]);
    return counts;
}

namespace detail {

/// Returns the first `M` axes of `v`, with `padding` on any axes that `v` lacks.
template <int M, int N, class T>
SURI_FN constexpr Vec<M, T> with_rank(Vec<N, T> const& v, [[maybe_unused]] std::type_identity_t<T> padding = 1) {
    static_assert(M <= 4);
    // Every launch instantiates this function many times, and a loop would be slower to compile.
    Vec<M, T> result;
    result[0] = v[0];
    if constexpr (M > 1)
        result[1] = N > 1 ? v[1 % N] : padding;
    if constexpr (M > 2)
        result[2] = N > 2 ? v[2 % N] : padding;
    if constexpr (M > 3)
        result[3] = N > 3 ? v[3 % N] : padding;
    return result;
}

/// Holds up to four axes, with 1 on the axes beyond `rank`. Host code takes this instead of a `Vec<N>`, so that it is
/// compiled once and not for each `N`.
struct AnyVec {
    template <int N>
    AnyVec(Vec<N> const& v) : values(with_rank<4>(v)), rank(N) {}
    AnyVec(Vec<4> const& all, int axes) : values(all), rank(axes) {}

    Vec<4> values;
    int rank;
};

template <int N, class T>
SURI_FN constexpr bool holds_nothing(Vec<N, T> const& extents) {
    for (int axis = 0; axis < N; ++axis)
        if (extents[axis] <= 0)
            return true;
    return false;
}

template <int N>
SURI_FN constexpr Index dot(Vec<N> const& a, Vec<N> const& b) {
    Index result = 0;
    for (int axis = 0; axis < N; ++axis)
        result += a[axis] * b[axis];
    return result;
}

template <int N>
Index saturating_product(Vec<N> const& extents) {
    Index result = 1;
    for (int axis = 0; axis < N; ++axis)
        result = saturating_mul(result, extents[axis]);
    return result;
}

/// Returns the position of point number `linear` within `extents`, counting with x fastest.
template <int N, class T, class J>
SURI_FN constexpr Vec<N, T> unflatten(J number, Vec<N, T> const& extents) {
    // If both are narrow, so is the division, which is much quicker.
    std::common_type_t<J, T> linear = number;
    Vec<N, T> position;
    for (int axis = 0; axis < N - 1; ++axis) {
        position[axis] = static_cast<T>(linear % extents[axis]);
        linear /= extents[axis];
    }
    position[N - 1] = static_cast<T>(linear);
    return position;
}

/// Moves to the next point within `extents`, x fastest. After the last point, it goes back to the origin and returns
/// false.
template <int N, class T>
SURI_FN constexpr bool advance(Vec<N, T>& position, Vec<N, T> const& extents) {
    for (int axis = 0; axis < N; ++axis) {
        if (++position[axis] < extents[axis])
            return true;
        position[axis] = 0;
    }
    return false;
}

} // namespace detail
} // namespace suri

template <int N, class T>
struct std::tuple_size<suri::Vec<N, T>> : std::integral_constant<std::size_t, static_cast<std::size_t>(N)> {};

template <std::size_t Axis, int N, class T>
struct std::tuple_element<Axis, suri::Vec<N, T>> : std::type_identity<T> {};
