// Second-order finite differences and means. Each takes a term and gives one, so they compose.
#pragma once

#include <suri/stencil/arithmetic.hpp>

namespace suri {
namespace detail {

template <int Axis, class F>
constexpr bool check_operator() {
    static_assert(is_term<F>, "a derivative or mean needs a term, which has neighbours, and a value has none; "
                              "apply it before taking () or an offset");
    static_assert(!F::condition, "a condition is no number; write select(condition, 1, 0)");
    static_assert(Axis < F::Point::rank, "the grid has no such axis");
    return true;
}

template <int Axis, int Power>
using InverseSpacing = node::Scale<0, (Axis == 0) * Power, (Axis == 1) * Power, (Axis == 2) * Power>;

/// `Op` on the points at `Below + 1` and `Below` along `Axis`.
template <int Axis, class Op, int Below>
struct Pair {
    template <class A>
    using Of = node::Neighbours<Op, node::Shift<Axis, Below + 1, A>, node::Shift<Axis, Below, A>>;
};

/// Exactly zero on a constant field.
template <int Axis>
struct Curvature {
    template <class A>
    using Of =
        node::Neighbours<op::AddMul, node::Neighbours<op::Add, node::Shift<Axis, -1, A>, node::Shift<Axis, 1, A>>,
                         node::Constant<-2>, A>;
};

/// `Op` on the two points of `f` half a cell above and below, times `Scale`.
template <int Axis, class Op, class Scale, class F>
    requires(check_operator<Axis, F>())
SURI_FN constexpr auto between(F const& f) {
    using Points = Pair<Axis, Op, staggered(F::location, Axis) ? 0 : -1>; // face i is the low side of cell i
    using Node = node::Scaled<Points::template Of, typename F::Formula, Scale>;
    return make_term<across(F::location, Axis), Node>(f.point, f);
}

template <int Axis, class F>
SURI_FN constexpr auto first_derivative(F const& f) {
    return between<Axis, op::Subtract, InverseSpacing<Axis, 1>>(f);
}

template <int Axis, class F>
SURI_FN constexpr auto mean(F const& f) {
    return between<Axis, op::Add, node::Scale<1>>(f);
}

template <int Axis, class F>
    requires(check_operator<Axis, F>())
SURI_FN constexpr auto second_derivative(F const& f) {
    using Node = node::Scaled<Curvature<Axis>::template Of, typename F::Formula, InverseSpacing<Axis, 2>>;
    return make_term<F::location, Node>(f.point, f);
}

} // namespace detail

namespace stencil {

/// The derivative along x, half a cell from `f`: from cells to x faces, and back.
SURI_FN constexpr auto ddx(detail::Operands auto const& f) {
    return detail::first_derivative<0>(f);
}

SURI_FN constexpr auto ddy(detail::Operands auto const& f) {
    return detail::first_derivative<1>(f);
}

SURI_FN constexpr auto ddz(detail::Operands auto const& f) {
    return detail::first_derivative<2>(f);
}

/// The mean of two neighbours along x, half a cell from `f`.
SURI_FN constexpr auto avg_x(detail::Operands auto const& f) {
    return detail::mean<0>(f);
}

SURI_FN constexpr auto avg_y(detail::Operands auto const& f) {
    return detail::mean<1>(f);
}

SURI_FN constexpr auto avg_z(detail::Operands auto const& f) {
    return detail::mean<2>(f);
}

/// The sum of the second derivatives along all the grid's axes, where `f` lies.
template <detail::Operands F>
SURI_FN constexpr auto laplace(F const& f) {
    if constexpr (F::Point::rank == 1)
        return detail::second_derivative<0>(f);
    else if constexpr (F::Point::rank == 2)
        return detail::second_derivative<0>(f) + detail::second_derivative<1>(f);
    else
        return detail::second_derivative<0>(f) + detail::second_derivative<1>(f) + detail::second_derivative<2>(f);
}

} // namespace stencil
} // namespace suri
