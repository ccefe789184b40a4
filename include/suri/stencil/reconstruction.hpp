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
/// works on the jumps between `2R - 1` cells, which are counted from upwind.
template <int R, class V>
class WenoMixture {
public:
    /// `coefficients` are the `weno_coefficients` of the cells.
    SURI_FN static constexpr V of(V const* cells, V const* coefficients) {
        return mix(cells, coefficients, Each<2 * R - 2>{}, Each<R>{});
    }

    SURI_FN static constexpr V on_equal_cells(V const* cells) { return on_equal_cells(cells, Each<R * R>{}); }

private:
    template <int Count>
    using Each = std::make_integer_sequence<int, Count>;

    SURI_FN static constexpr V plus_product(V sum, V a, V b) {
        return V(V::Point::template compute<Opcode::add_mul>(sum.lanes, a.lanes, b.lanes));
    }

    SURI_FN static constexpr V number(double value) { return V(typename V::Simd(value)); }

    template <int... Nth>
    SURI_FN static constexpr V on_equal_cells(V const* cells, std::integer_sequence<int, Nth...>) {
        V coefficients[] = {number(EqualCells<R>::template coefficient<Nth>)...};
        return of(cells, coefficients);
    }

    template <int... Jump, int... First>
    SURI_FN static constexpr V mix(V const* cells, V const* coefficients, std::integer_sequence<int, Jump...>,
                                   std::integer_sequence<int, First...>) {
        V jumps[] = {cells[Jump + 1] - cells[Jump]...};
        V rough[] = {roughness<First>(jumps + First, Each<R - 2>{})...};
        V spread = rough[0] - rough[R - 1];
        if constexpr (R == 4)
            spread = plus_product(spread, number(3), rough[1] - rough[2]);
        // The floor follows the data's own scale, so no result depends on the units, and no weight overflows a float.
        // Data whose scale is lost in underflow count as smooth.
        V least = number(1e-12) * abs(spread);
        V floor = select(least > number(1e-200), least, number(1));
        V ratios[] = {spread / (rough[First] + floor)...};
        V weights[] = {coefficients[First * R + R - 1] * plus_product(number(1), ratios[First], ratios[First])...};
        V scale = 1 / (... + weights[First]);
        V state = cells[R - 1];
        ((state = plus_product(state, weights[First] * scale,
                               candidate(jumps + First, &coefficients[Index{First} * R], Each<R - 2>{}))),
         ...);
        return state;
    }

    /// Returns how far a candidate's state lies above the middle cell's mean.
    template <int... Rest>
    SURI_FN static constexpr V candidate(V const* jumps, V const* coefficients, std::integer_sequence<int, Rest...>) {
        V sum = coefficients[0] * jumps[0];
        ((sum = plus_product(sum, coefficients[Rest + 1], jumps[Rest + 1])), ...);
        return sum;
    }

    /// Sums the squares of a candidate's derivatives over the middle cell.
    template <int First, int... Rest>
    SURI_FN static constexpr V roughness(V const* jumps, std::integer_sequence<int, Rest...>) {
        V change = number(EqualCells<R>::template change<First, 0>) * jumps[0];
        ((change = plus_product(change, number(EqualCells<R>::template change<First, Rest + 1>), jumps[Rest + 1])),
         ...);
        V sum = change * change;
        if constexpr (R > 2) {
            V second = jumps[1] - jumps[0];
            if constexpr (R == 4) {
                V third = jumps[2] - jumps[1] - second;
                second = plus_product(second, number(2 - First), third);
                sum = plus_product(sum, third * (781.0 / 720), third);
            }
            sum = plus_product(sum, second * (13.0 / 12), second);
        }
        return sum;
    }
};

/// Computes the state of `A` on one side of a face. `Key` names the first coefficient.
template <int Key, class A>
struct Weno : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return state(point, invariants, x, y, z, std::make_integer_sequence<int, 2 * r - 1>{},
                     std::make_integer_sequence<int, r * r>{})
            .lanes;
    }

private:
    static constexpr int axis = Metric::of(Key).axis;
    static constexpr int r = (Metric::of(Key).order + 1) / 2;
    static constexpr int downwind = Metric::of(Key).kind == MetricKind::weno_left ? 1 : -1;
    static constexpr int middle = (Metric::of(Key).on_faces ? 0 : -1) + (downwind > 0 ? 0 : 1);

    template <class P, int... Cell, int... Nth>
    SURI_FN static constexpr auto state(P& point, typename P::Invariant const* invariants, int x, int y, int z,
                                        std::integer_sequence<int, Cell...>, std::integer_sequence<int, Nth...>) {
        using V = stencil::Value<P>;
        V cells[] = {V(Shift<axis, middle + (Cell - (r - 1)) * downwind, A>::at(point, invariants, x, y, z))...};
        if constexpr (is_stretched<P, axis>) {
            V coefficients[] = {V(Coefficient<Key + Nth>::at(point, invariants, x, y, z))...};
            return WenoMixture<r, V>::of(cells, coefficients);
        } else {
            return WenoMixture<r, V>::on_equal_cells(cells);
        }
    }
};

/// Computes a limited slope at the point if `Side` is 0. Otherwise it follows that slope to the cell's high (1) or low
/// (-1) face.
template <class Limiter, int Axis, bool OnFaces, int Side, class A>
struct Limited : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        using V = stencil::Value<P>;
        static_assert(std::is_invocable_r_v<V, Limiter const&, V, V>,
                      "a limiter takes two slopes as `auto`, and returns one: SURI_FN constexpr auto operator()(auto "
                      "behind, auto ahead) const");
        V own(A::at(point, invariants, x, y, z));
        V below = own - V(Shift<Axis, -1, A>::at(point, invariants, x, y, z));
        V above = V(Shift<Axis, 1, A>::at(point, invariants, x, y, z)) - own;
        if constexpr (is_stretched<P, Axis>) {
            using Across = Coefficient<Metric{MetricKind::inverse_width, Axis, !OnFaces}.key()>;
            V slope = limit(below * V(Shift<Axis, (OnFaces ? -1 : 0), Across>::at(point, invariants, x, y, z)),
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
            return (limit(below, above) * V(InverseSpacing<Axis, 1>::at(point, invariants, x, y, z))).lanes;
        } else {
            return (own + 0.5 * Side * limit(below, above)).lanes;
        }
    }

private:
    /// The slope across the face that is wanted comes second.
    template <class V>
    SURI_FN static constexpr V limit(V below, V above) {
        if constexpr (Side < 0)
            return Limiter{}(above, below);
        else
            return Limiter{}(below, above);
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

template <class X>
inline constexpr bool is_reconstructible = Operands<X>;
template <class X, std::size_t N>
inline constexpr bool is_reconstructible<std::array<X, N>> = Operands<X>;

/// This is a term, or a vector, a tensor or an array of terms.
template <class X>
concept Reconstructible = is_reconstructible<X>;

template <std::size_t Nth, class X>
SURI_FN constexpr auto const& member_of(X const& x) {
    if constexpr (requires { sizeof(std::tuple_size<X>); })
        return x[Nth];
    else
        return x;
}

template <class Function, std::size_t Nth, class... Xs>
SURI_FN constexpr auto at_member(Xs const&... xs) {
    return each<Function>(member_of<Nth>(xs)...);
}

template <class Function, std::size_t... Nth, class... Xs>
SURI_FN constexpr auto all_members(std::index_sequence<Nth...>, Xs const&... xs) {
    return std::array<decltype(at_member<Function, 0>(xs...)), sizeof...(Nth)>{at_member<Function, Nth>(xs...)...};
}

/// Does what `each` does, but also goes through `std::array`s, if the first operand is one.
template <class Function, class First, class... Rest>
SURI_FN constexpr auto each_state(First const& first, Rest const&... rest) {
    if constexpr (requires { sizeof(std::tuple_size<First>); })
        return all_members<Function>(std::make_index_sequence<std::tuple_size_v<First>>{}, first, rest...);
    else
        return each<Function>(first, rest...);
}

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

/// Holds the states just below and just above each face. Both are terms, or vectors or arrays of terms.
template <class Left, class Right>
struct FaceStates {
    /// Returns the state on the side that the velocity comes from.
    template <class V>
    SURI_FN constexpr auto upwind(V v) const {
        return detail::each_state<Choose>(left, right, v);
    }

    Left left;
    Right right;

private:
    struct Choose {
        template <class V, class L, class R>
        SURI_FN static constexpr auto of(L const& below, R const& above, V const& v) {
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
template <int Axis, int Order = 5, detail::Reconstructible... F>
    requires(sizeof...(F) == 1)
SURI_FN constexpr auto weno(F... f) {
    auto const left = detail::each_state<detail::WenoState<Axis, Order, detail::MetricKind::weno_left>>(f...);
    auto const right = detail::each_state<detail::WenoState<Axis, Order, detail::MetricKind::weno_right>>(f...);
    return FaceStates<std::remove_const_t<decltype(left)>, std::remove_const_t<decltype(right)>>{left, right};
}

/// Returns WENO's state on the downwind face of the middle one of 3, 5 or 7 equal cells, whose means are listed from
/// upwind. They may be values, such as the characteristic variables at that face.
template <class... Means>
    requires((sizeof...(Means) == 3 || sizeof...(Means) == 5 || sizeof...(Means) == 7) &&
             ((detail::is_value<Means> || detail::is_term<Means>) && ...))
SURI_FN constexpr auto weno_state(Means... means) {
    using P = typename std::remove_cvref_t<decltype(detail::first_non_literal(means...))>::Point;
    Value<P> cells[] = {Value<P>(detail::simd_value_of<P>(means))...};
    return detail::node::WenoMixture<(sizeof...(Means) + 1) / 2, Value<P>>::on_equal_cells(cells);
}

/// Returns the states at the faces, from a straight line with a limited slope in each cell.
template <int Axis, Limiter L, detail::Reconstructible... F>
    requires(sizeof...(F) == 1)
SURI_FN constexpr auto muscl(L /*limiter*/, F... f) {
    auto const left = detail::each_state<detail::LimitedState<L, Axis, 1>>(f...);
    auto const right = detail::each_state<detail::LimitedState<L, Axis, -1>>(f...);
    return FaceStates<std::remove_const_t<decltype(left)>, std::remove_const_t<decltype(right)>>{left, right};
}

/// Returns the limited derivative at the location of `f`.
template <int Axis, Limiter L, detail::Reconstructible... F>
    requires(sizeof...(F) == 1)
SURI_FN constexpr auto limited_derivative(L /*limiter*/, F... f) {
    return detail::each_state<detail::LimitedState<L, Axis, 0>>(f...);
}

#define SURI_FOR_AXIS(letter, axis)                                                                                    \
    template <int Order = 5, detail::Reconstructible... F>                                                             \
        requires(sizeof...(F) == 1)                                                                                    \
    SURI_FN constexpr auto weno_##letter(F... f) {                                                                     \
        return stencil::weno<axis, Order>(f...);                                                                       \
    }                                                                                                                  \
    template <Limiter L, detail::Reconstructible... F>                                                                 \
        requires(sizeof...(F) == 1)                                                                                    \
    SURI_FN constexpr auto muscl_##letter(L limiter, F... f) {                                                         \
        return stencil::muscl<axis>(limiter, f...);                                                                    \
    }                                                                                                                  \
    template <Limiter L, detail::Reconstructible... F>                                                                 \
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
