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

/// `Op` on the two points of `f` half a cell above and below, times `Scale`.
template <int Axis, class Op, class Scale, class F>
    requires(check_operator<Axis, F>())
SURI_FN constexpr auto between(F const& f) {
    // Face i is the low side of cell i.
    constexpr int below = staggered(F::location, Axis) ? 0 : -1;
    using A = typename F::Formula;
    using Pair = node::Neighbours<Op, node::Shift<Axis, below + 1, A>, node::Shift<Axis, below, A>>;
    return make_term<across(F::location, Axis), node::Product<Pair, Scale>>(f.point, f);
}

template <int Axis, class F>
SURI_FN constexpr auto first_derivative(F const& f) {
    return between<Axis, op::Subtract, node::InverseSpacing<Axis, 1>>(f);
}

template <int Axis, class F>
SURI_FN constexpr auto mean(F const& f) {
    return between<Axis, op::Add, node::Ratio<1, 2>>(f);
}

/// Exactly zero on a constant field, at any spacing.
template <int Axis, class F>
    requires(check_operator<Axis, F>())
SURI_FN constexpr auto second_derivative(F const& f) {
    using A = typename F::Formula;
    using Sides = node::Neighbours<op::Add, node::Shift<Axis, -1, A>, node::Shift<Axis, 1, A>>;
    using Curvature = node::Neighbours<op::AddMul, Sides, node::Ratio<-2>, A>;
    return make_term<F::location, node::Product<Curvature, node::InverseSpacing<Axis, 2>>>(f.point, f);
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
