// Upwind derivatives, donor cells and artificial dissipation, which keep advection stable.
#pragma once

#include <suri/stencil/calculus.hpp>

namespace suri {
namespace detail {

template <int Axis, int Order>
struct Upwind {
    static_assert(stencil::EvenOrder<Order + 1>, "an upwind derivative's order must be 1, 3, 5, 7, 9 or 11");

    template <class V, class F>
    SURI_FN static constexpr auto of(V const& v, F const& f) {
        static_assert(check_operator<Axis, F>());
        if constexpr (is_stretched<typename F::Point, Axis>)
            return combined(v, fitted<MetricKind::upwind_centre, Axis, Order + 1>(f),
                            fitted<MetricKind::upwind_bias, Axis, Order + 1>(f));
        else
            return combined(v, CentredDerivative<Axis, Order + 1>::of(f),
                            ApplyTable<table::UpwindBias<Order>, Axis>::of(f));
    }

private:
    template <class V, class Centre, class Bias>
    SURI_FN static constexpr auto combined(V const& v, Centre const& centre, Bias const& bias) {
        if constexpr (Number<V>)
            return v * centre - greater<V>(v, -v) * bias;
        else
            return v * centre - abs(v) * bias;
    }
};

template <int Order, class V, class F, int... Axis>
SURI_FN constexpr auto upwind_sum(V const& v, F const& f, std::integer_sequence<int, Axis...>) {
    return (... + each<Upwind<Axis, Order>>(component<Axis>(v), f));
}

/// Chooses the term on the side of a face that the velocity comes from.
template <class V, class Lower, class Upper>
SURI_FN constexpr auto upstream(V const& v, Lower const& below, Upper const& above) {
    if constexpr (Number<V>)
        return select(make_term<anywhere, node::Invariant>(below.point, v) > 0, below, above);
    else
        return select(v > 0, below, above);
}

template <int Axis, class V, class F>
    requires(check_operator<Axis, F>())
SURI_FN constexpr auto donor(V const& v, F const& f) {
    constexpr auto location = across(F::location, Axis);
    using A = typename F::Formula;
    auto const below = make_term<location, node::Shift<Axis, below_half<Axis, F>, A>>(f.point, f);
    auto const above = make_term<location, node::Shift<Axis, below_half<Axis, F> + 1, A>>(f.point, f);
    return upstream(v, below, above);
}

template <class V, class F, int... Axis>
SURI_FN constexpr auto donors(V const& v, F const& f, std::integer_sequence<int, Axis...>) {
    return stencil::Vector{donor<Axis>(component<Axis>(v), f)...};
}

template <int Order>
struct Dissipation {
    template <class F>
    SURI_FN static constexpr auto of(F const& f) {
        static_assert(check_operator<0, F, Order>());
        return sum(f, AxesOf<F>{});
    }

    template <class F, int... Axis>
    SURI_FN static constexpr auto sum(F const& f, std::integer_sequence<int, Axis...>) {
        return (... + ApplyTable<table::Dissipation<Order>, Axis>::of(f));
    }
};

} // namespace detail

namespace stencil {

/// Returns v·∇f at the location of `f`, with each derivative biased towards where the flow comes from. `Order` is odd,
/// from 1 to 11.
template <int Order = 1, detail::VectorOperand V, detail::Operands F>
SURI_FN constexpr auto upwind(V const& v, F const& f) {
    return detail::upwind_sum<Order>(v, f, detail::AxesOf<F>{});
}

/// Returns the vector of `f` on each face, taken from the cell that `v` flows out of. `div(v * donor(v, f))` conserves
/// `f`.
template <detail::VectorOperand V, detail::Operands F>
SURI_FN constexpr auto donor(V const& v, F const& f) {
    return detail::donors(v, f, detail::AxesOf<F>{});
}

/// Returns Kreiss and Oliger's dissipation for a scheme of this order, summed over the axes. Add it to a rate with a
/// factor below 1. It damps the shortest wave at a rate of 1/h for each axis, and changes smooth waves only at order
/// `Order` + 1.
template <int Order = 2>
SURI_FN constexpr auto dissipation(detail::Operands auto const& f) {
    return detail::each<detail::Dissipation<Order>>(f);
}

#define SURI_FOR_AXIS(letter, axis)                                                                                    \
    template <int Order = 1, class V, detail::Operands F>                                                              \
        requires detail::Operands<V, F>                                                                                \
    SURI_FN constexpr auto upwind_##letter(V v, F const& f) {                                                          \
        return detail::each<detail::Upwind<axis, Order>>(v, f);                                                        \
    }                                                                                                                  \
    template <class V, detail::Operands F>                                                                             \
        requires detail::Operands<V, F>                                                                                \
    SURI_FN constexpr auto donor_##letter(V v, F const& f) {                                                           \
        return detail::donor<axis>(v, f);                                                                              \
    }

// These define upwind_x(v, f) and donor_x(v, f), which take one component of the velocity, and the same for y and z.
SURI_FOR_AXIS(x, 0)
SURI_FOR_AXIS(y, 1)
SURI_FOR_AXIS(z, 2)

#undef SURI_FOR_AXIS

} // namespace stencil
} // namespace suri
