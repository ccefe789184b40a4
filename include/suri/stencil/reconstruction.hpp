// WENO and slope limiters, which give the states on the two sides of a face without oscillating at a jump.
#pragma once

#include <suri/grid/polynomials.hpp>
#include <suri/stencil/advection.hpp>
#include <suri/stencil/functions.hpp>

namespace suri {
namespace detail {
namespace node {

/// Holds the coefficients of WENO with `R` candidates on equal cells.
template <int R>
struct EqualCells {
    static constexpr Abscissas edges() {
        Abscissas all;
        for (int edge = 0; edge < 2 * R; ++edge)
            all.add(edge);
        return all;
    }

    template <int Nth>
    static constexpr double coefficient = weno_coefficients(edges(), R)[Nth];

    /// This is the weight of a jump in the change of a candidate across the middle cell.
    template <int First, int Jump>
    static constexpr double change = reconstruction_weights(edges().part(First, R + 1), R - 1 - First, R)[Jump] -
                                     reconstruction_weights(edges().part(First, R + 1), R - 1 - First, R - 1)[Jump];
};

/// Computes one state by WENO-Z (Borges, Carmona, Costa and Don, 2008), with Jiang and Shu's measures of roughness. It
/// works on the jumps between cells, which it counts from upwind. `Key` names the first coefficient.
template <int Key, class A>
struct Weno : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return mix(point, invariants, x, y, z, std::make_integer_sequence<int, 2 * r - 2>{},
                   std::make_integer_sequence<int, r>{});
    }

private:
    static constexpr int axis = Metric::of(Key).axis;
    static constexpr int r = (Metric::of(Key).order + 1) / 2;
    static constexpr int downwind = Metric::of(Key).kind == MetricKind::weno_left ? 1 : -1;
    static constexpr int middle = (Metric::of(Key).on_faces ? 0 : -1) + (downwind > 0 ? 0 : 1);

    template <int Nth>
    using Cell = Shift<axis, middle + (Nth - (r - 1)) * downwind, A>;

    template <class V>
    SURI_FN static constexpr V plus_product(V sum, V a, V b) {
        return V(V::Point::template compute<Opcode::add_mul>(sum.lanes, a.lanes, b.lanes));
    }

    template <class V>
    SURI_FN static constexpr V number(double value) {
        return V(typename V::Simd(value));
    }

    template <int Nth, class P>
    SURI_FN static constexpr stencil::Value<P> coefficient([[maybe_unused]] P& point, [[maybe_unused]] int x,
                                                           [[maybe_unused]] int y, [[maybe_unused]] int z) {
        if constexpr (is_stretched<P, axis>)
            return stencil::Value<P>(Coefficient<Key + Nth>::at(point, nullptr, x, y, z));
        else
            return number<stencil::Value<P>>(EqualCells<r>::template coefficient<Nth>);
    }

    template <class P, int... Jump, int... First>
    SURI_FN static constexpr auto mix(P& point, typename P::Invariant const* invariants, int x, int y, int z,
                                      std::integer_sequence<int, Jump...>, std::integer_sequence<int, First...>) {
        using V = stencil::Value<P>;
        using Rest = std::make_integer_sequence<int, r - 2>;
        V jumps[] = {V(Cell<Jump + 1>::at(point, invariants, x, y, z)) -
                     V(Cell<Jump>::at(point, invariants, x, y, z))...};
        V rough[] = {roughness<First>(jumps + First, Rest{})...};
        V spread = rough[0] - rough[r - 1];
        if constexpr (r == 4)
            spread = plus_product(spread, number<V>(3), rough[1] - rough[2]);
        // The floor follows the data's own scale, so no result depends on the units, and no weight overflows a float.
        V floor = plus_product(number<V>(1e-37), number<V>(1e-12), abs(spread));
        V ratios[] = {spread / (rough[First] + floor)...};
        V weights[] = {coefficient<First * r + r - 1>(point, x, y, z) *
                       plus_product(number<V>(1), ratios[First], ratios[First])...};
        V scale = 1 / (... + weights[First]);
        V state(Cell<r - 1>::at(point, invariants, x, y, z));
        ((state = plus_product(state, weights[First] * scale, candidate<First>(point, jumps + First, x, y, z, Rest{}))),
         ...);
        return state.lanes;
    }

    /// Returns how far a candidate's state lies above the middle cell's mean.
    template <int First, class P, int... Rest>
    SURI_FN static constexpr auto candidate(P& point, stencil::Value<P> const* jumps, int x, int y, int z,
                                            std::integer_sequence<int, Rest...>) {
        auto sum = coefficient<First * r>(point, x, y, z) * jumps[0];
        ((sum = plus_product(sum, coefficient<First * r + Rest + 1>(point, x, y, z), jumps[Rest + 1])), ...);
        return sum;
    }

    /// Sums the squares of a candidate's derivatives over the middle cell.
    template <int First, class V, int... Rest>
    SURI_FN static constexpr V roughness(V const* jumps, std::integer_sequence<int, Rest...>) {
        V change = number<V>(EqualCells<r>::template change<First, 0>) * jumps[0];
        ((change = plus_product(change, number<V>(EqualCells<r>::template change<First, Rest + 1>), jumps[Rest + 1])),
         ...);
        V sum = change * change;
        if constexpr (r > 2) {
            V second = jumps[1] - jumps[0];
            if constexpr (r == 4) {
                V third = jumps[2] - jumps[1] - second;
                second = plus_product(second, number<V>(2 - First), third);
                sum = plus_product(sum, third * (781.0 / 720), third);
            }
            sum = plus_product(sum, second * (13.0 / 12), second);
        }
        return sum;
    }
};

/// Computes a limited slope at the point if `Side` is 0. Otherwise it follows that slope to the cell's high (1) or low
/// (-1) face.
template <class Limiter, int Axis, bool OnFaces, int Side, class A>
struct Limited : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        using V = stencil::Value<P>;
        V own(A::at(point, invariants, x, y, z));
        V below = own - V(Shift<Axis, -1, A>::at(point, invariants, x, y, z));
        V above = V(Shift<Axis, 1, A>::at(point, invariants, x, y, z)) - own;
        if constexpr (is_stretched<P, Axis>) {
            using Across = Coefficient<Metric{MetricKind::inverse_width, Axis, !OnFaces}.key()>;
            V slope = Limiter{}(below * V(Shift<Axis, (OnFaces ? -1 : 0), Across>::at(point, invariants, x, y, z)),
                                above * V(Shift<Axis, (OnFaces ? 0 : 1), Across>::at(point, invariants, x, y, z)));
            if constexpr (Side == 0) {
                return slope.lanes;
            } else {
                // Next to a narrower cell, a steep slope could pass that cell's value.
                using Reach = Coefficient<Metric{MetricKind::to_edge, Axis, OnFaces, 0, (Side + 1) / 2}.key()>;
                V most = min(abs(below), abs(above));
                return (own + Side * max(-most, min(slope * V(Reach::at(point, invariants, x, y, z)), most))).lanes;
            }
        } else if constexpr (Side == 0) {
            return (Limiter{}(below, above) * V(InverseSpacing<Axis, 1>::at(point, invariants, x, y, z))).lanes;
        } else {
            return (own + 0.5 * Side * Limiter{}(below, above)).lanes;
        }
    }
};

} // namespace node

template <int Axis, int Order, MetricKind Side>
struct WenoState {
    static_assert(Order == 3 || Order == 5 || Order == 7, "WENO's order must be 3, 5 or 7");

    template <class F>
        requires(check_operator<Axis, F>())
    SURI_FN static constexpr auto of(F const& f) {
        constexpr int key = Metric{Side, Axis, staggered(F::location, Axis), Order}.key();
        return make_term<across(F::location, Axis), node::Weno<key, typename F::Formula>>(f.point, f);
    }
};

template <class Limiter, int Axis, int Side>
struct LimitedState {
    template <class F>
        requires(check_operator<Axis, F>())
    SURI_FN static constexpr auto of(F const& f) {
        using Own = node::Limited<Limiter, Axis, staggered(F::location, Axis), Side, typename F::Formula>;
        if constexpr (Side == 0)
            return make_term<F::location, Own>(f.point, f);
        else
            return make_term<across(F::location, Axis),
                             node::Shift<Axis, below_half<Axis, F> + (Side > 0 ? 0 : 1), Own>>(f.point, f);
    }
};

/// Gives a limiter its sign, and makes it zero at an extreme. `Size::of` combines the magnitudes of the two slopes.
template <class Size>
struct SlopeLimiter {
    template <class A, class B>
        requires Operands<A, B>
    SURI_FN constexpr auto operator()(A a, B b) const {
        auto const size = Size::of(stencil::abs(a), stencil::abs(b));
        return select(a > 0 && b > 0, size, select(a < 0 && b < 0, -size, 0));
    }
};

struct Minmod {
    SURI_FN static constexpr auto of(auto a, auto b) { return stencil::min(a, b); }
};

struct MonotonisedCentral {
    SURI_FN static constexpr auto of(auto a, auto b) { return stencil::min(0.5 * (a + b), 2 * stencil::min(a, b)); }
};

struct Superbee {
    SURI_FN static constexpr auto of(auto a, auto b) {
        return stencil::min(stencil::max(a, b), 2 * stencil::min(a, b));
    }
};

// These two form no product of slopes, which could overflow or vanish, and never divide by zero.
struct VanLeer {
    SURI_FN static constexpr auto of(auto a, auto b) { return 2 * a * (b / select(b > 0, a + b, 1)); }
};

struct VanAlbada {
    SURI_FN static constexpr auto of(auto a, auto b) {
        auto const ratio = stencil::min(a, b) / select(b > 0 || a > 0, stencil::max(a, b), 1);
        return (a + b) * ratio / (1 + ratio * ratio);
    }
};

} // namespace detail

namespace stencil {

/// Holds the states just below and just above each face. Both are terms, or vectors of terms.
template <class Left, class Right>
struct FaceStates {
    /// Returns the state on the side that the velocity comes from.
    template <class V>
    SURI_FN constexpr auto upwind(V v) const {
        return detail::each<Choose>(v, left, right);
    }

    Left left;
    Right right;

private:
    struct Choose {
        template <class V, class L, class R>
        SURI_FN static constexpr auto of(V const& v, L const& below, R const& above) {
            return detail::upstream(v, below, above);
        }
    };
};

/// A limiter is a stateless functor that turns the slopes on the two sides of a cell into one slope.
template <class L>
concept Limiter = std::is_empty_v<L> && std::is_default_constructible_v<L>;

namespace limiters {

inline constexpr detail::SlopeLimiter<detail::Minmod> minmod;
inline constexpr detail::SlopeLimiter<detail::VanAlbada> van_albada;
inline constexpr detail::SlopeLimiter<detail::VanLeer> van_leer;
inline constexpr detail::SlopeLimiter<detail::MonotonisedCentral> mc;
inline constexpr detail::SlopeLimiter<detail::Superbee> superbee;

} // namespace limiters

// These take `f` as a parameter pack, so that a user's helper of the same name wins.

/// Returns the states at the faces across an axis, by WENO of order 3, 5 or 7. `f` holds the cells' means.
template <int Axis, int Order = 5, detail::Operands... F>
    requires(sizeof...(F) == 1)
SURI_FN constexpr auto weno(F... f) {
    auto const left = detail::each<detail::WenoState<Axis, Order, detail::MetricKind::weno_left>>(f...);
    auto const right = detail::each<detail::WenoState<Axis, Order, detail::MetricKind::weno_right>>(f...);
    return FaceStates<std::remove_const_t<decltype(left)>, std::remove_const_t<decltype(right)>>{left, right};
}

/// Returns the states at the faces, from a straight line with a limited slope in each cell.
template <int Axis, Limiter L, detail::Operands... F>
    requires(sizeof...(F) == 1)
SURI_FN constexpr auto muscl(L /*limiter*/, F... f) {
    auto const left = detail::each<detail::LimitedState<L, Axis, 1>>(f...);
    auto const right = detail::each<detail::LimitedState<L, Axis, -1>>(f...);
    return FaceStates<std::remove_const_t<decltype(left)>, std::remove_const_t<decltype(right)>>{left, right};
}

/// Returns the limited derivative at the location of `f`.
template <int Axis, Limiter L, detail::Operands... F>
    requires(sizeof...(F) == 1)
SURI_FN constexpr auto limited_derivative(L /*limiter*/, F... f) {
    return detail::each<detail::LimitedState<L, Axis, 0>>(f...);
}

#define SURI_FOR_AXIS(letter, axis)                                                                                    \
    template <int Order = 5, detail::Operands... F>                                                                    \
        requires(sizeof...(F) == 1)                                                                                    \
    SURI_FN constexpr auto weno_##letter(F... f) {                                                                     \
        return stencil::weno<axis, Order>(f...);                                                                       \
    }                                                                                                                  \
    template <Limiter L, detail::Operands... F>                                                                        \
        requires(sizeof...(F) == 1)                                                                                    \
    SURI_FN constexpr auto muscl_##letter(L limiter, F... f) {                                                         \
        return stencil::muscl<axis>(limiter, f...);                                                                    \
    }                                                                                                                  \
    template <Limiter L, detail::Operands... F>                                                                        \
        requires(sizeof...(F) == 1)                                                                                    \
    SURI_FN constexpr auto limited_d##letter(L limiter, F... f) {                                                      \
        return stencil::limited_derivative<axis>(limiter, f...);                                                       \
    }

// These define weno_x, muscl_x and limited_dx, and the same for y and z.
SURI_FOR_AXIS(x, 0)
SURI_FOR_AXIS(y, 1)
SURI_FOR_AXIS(z, 2)
#undef SURI_FOR_AXIS

} // namespace stencil
} // namespace suri
