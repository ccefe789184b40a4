// The nodes of formulas along a stretched axis, whose coefficients vary from point to point.
#pragma once

#include <suri/grid/metric.hpp>
#include <suri/stencil/weighted.hpp>

namespace suri::detail {

/// Says whether the point's grid is stretched along the axis.
template <class P, int Axis>
inline constexpr bool is_stretched = (P::stretched_axes >> Axis & 1) != 0;

namespace node {

template <int Key>
struct Coefficient : Traits<0> {
    static constexpr int axis = Metric::of(Key).axis;

    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const*, int x, int y, int z) {
        return point.template metric<Key>(axis == 0 ? x : 0, axis == 1 ? y : 0, axis == 2 ? z : 0);
    }
};

/// This is the width of the cells along an axis that is not stretched.
template <int Axis>
struct Spacing : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const*, int, int, int) {
        using Number = typename P::Invariant;
        return typename P::Simd(P::template compute_invariant<Opcode::divide>(
            Number(1), Number(point.template inverse_spacing<Axis, 1>())));
    }
};

/// Applies the operator whose first coefficient has this key to `A`. The point at offset 0 is subtracted from the
/// others, so a constant field has a derivative of exactly zero, and its own value as its mean.
template <int Key, class A>
struct Fitted : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return total(point, invariants, x, y, z, std::make_integer_sequence<int, points>{});
    }

private:
    static constexpr int axis = Metric::of(Key).axis;
    static constexpr int points = Metric::of(Key).points();
    static constexpr int first = Metric::of(Key).first_point();
    static constexpr bool is_mean = Metric::of(Key).kind == MetricKind::mean;
    /// A harmonic mean takes no differences, since its operands may be infinite.
    static constexpr bool of_differences = Metric::of(Key).kind != MetricKind::series_mean;

    template <class P, int... Nth>
    SURI_FN static constexpr auto total(P& point, typename P::Invariant const* invariants, int x, int y, int z,
                                        std::integer_sequence<int, Nth...>) {
        typename P::Simd own = A::at(point, invariants, x, y, z);
        auto sum = own;
        ((sum = add<Nth>(sum, own, point, invariants, x, y, z)), ...);
        return sum;
    }

    template <int Nth, class P>
    SURI_FN static constexpr typename P::Simd
    add(typename P::Simd sum, [[maybe_unused]] typename P::Simd own, [[maybe_unused]] P& point,
        [[maybe_unused]] typename P::Invariant const* invariants, [[maybe_unused]] int x, [[maybe_unused]] int y,
        [[maybe_unused]] int z) {
        if constexpr (of_differences && first + Nth == 0) {
            return sum;
        } else {
            auto weight = Coefficient<Key + Nth>::at(point, invariants, x, y, z);
            typename P::Simd value = Shift<axis, first + Nth, A>::at(point, invariants, x, y, z);
            if constexpr (of_differences)
                value = P::template compute<Opcode::subtract>(value, own);
            if constexpr (!is_mean && Nth == (of_differences && first == 0 ? 1 : 0))
                return P::template compute<Opcode::multiply>(weight, value);
            else
                return P::template compute<Opcode::add_mul>(sum, weight, value);
        }
    }
};

/// This is the formula of the width of a cell, or of the distance between the centres around a face.
template <class P, int Axis, bool OnFaces>
using Width = std::conditional_t<is_stretched<P, Axis>, Coefficient<Metric{MetricKind::width, Axis, OnFaces}.key()>,
                                 Spacing<Axis>>;

} // namespace node
} // namespace suri::detail
