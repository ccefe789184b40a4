// Finite differences and means along one or two axes. Each takes a term and gives a term, so they compose, and each
// works on every component of a vector or tensor. `Order` is even, from 2 to 12.
#pragma once

#include <suri/stencil/arithmetic.hpp>
#include <suri/stencil/metric_nodes.hpp>

namespace suri {
namespace detail {

template <int Axis, class F, int Order = 2>
constexpr bool check_operator() {
    static_assert(is_term<F>, "a derivative or mean needs a term, which has neighbours, and a value has none; "
                              "apply it before taking () or an offset");
    static_assert(!F::condition, "a condition is no number; write select(condition, 1, 0)");
    static_assert(Axis >= 0 && Axis < F::Point::rank, "the grid has no such axis");
    static_assert(stencil::EvenOrder<Order>, "an operator's order must be 2, 4, 6, 8, 10 or 12");
    return true;
}

template <int Axis, int Power>
using InverseSpacing = node::Scale<0, (Axis == 0) * Power, (Axis == 1) * Power, (Axis == 2) * Power>;

/// For a result half a cell from `F`, this is the offset of the nearest point of `F` below it. Face i is the low side
/// of cell i.
template <int Axis, class F>
inline constexpr int below_half = staggered(F::location, Axis) ? 0 : -1;

/// Applies `Op` to the points at the offsets `Lower + 1` and `Lower` along `Axis`.
template <int Axis, Opcode Op, int Lower>
struct Pair {
    template <class A>
    using Of = node::Neighbours<Op, node::Shift<Axis, Lower + 1, A>, node::Shift<Axis, Lower, A>>;
};

/// This form of the three-point second difference is exactly zero on a constant field.
template <int Axis>
struct SecondDifference {
    template <class A>
    using Of = node::Neighbours<Opcode::add_mul,
                                node::Neighbours<Opcode::add, node::Shift<Axis, -1, A>, node::Shift<Axis, 1, A>>,
                                node::Constant<-2>, A>;
};

template <class Table, int Axis, int First>
struct Weigh {
    template <class A>
    using Of = node::Weighted<Table, Axis, First, A>;
};

template <int Order, int First, int Second>
struct Cross {
    template <class A>
    using Of = node::Diagonals<Order, First, Second, A>;
};

/// Returns the term at `L` that applies the operator `Linear` to `f`, and multiplies by `Scale`.
template <stencil::Location L, class Linear, class Scale, class F>
SURI_FN constexpr auto scaled(F const& f) {
    if constexpr (std::same_as<Scale, node::Scale<0>> &&
                  std::same_as<typename node::Unscaled<typename F::Formula>::Factor, node::Scale<0>>)
        return make_term<L, typename Linear::template Of<typename F::Formula>>(f.point, f);
    else
        return make_term<L, node::Scaled<Linear::template Of, typename F::Formula, Scale>>(f.point, f);
}

/// Returns a coefficient of a stretched axis, for an operand at the location of `f`.
template <MetricKind Kind, int Axis, int Order = 0, int Nth = 0, class F>
SURI_FN constexpr auto coefficient(F const& f) {
    return make_term<anywhere, node::Coefficient<Metric{Kind, Axis, staggered(F::location, Axis), Order, Nth}.key()>>(
        f.point);
}

/// Applies an operator along a stretched axis.
template <MetricKind Kind, int Axis, int Order, class F>
SURI_FN constexpr auto fitted(F const& f) {
    constexpr Metric metric{Kind, Axis, staggered(F::location, Axis), Order};
    constexpr auto location = metric.moves() ? across(F::location, Axis) : F::location;
    if constexpr (Kind == MetricKind::staggered && Order == 2) // As a product, this fuses with a sum.
        return scaled<location, Pair<Axis, Opcode::subtract, below_half<Axis, F>>, node::Scale<0>>(f) *
               coefficient<Kind, Axis, 2, 1>(f);
    else
        return make_term<location, node::Fitted<metric.key(), typename F::Formula>>(f.point, f);
}

template <class Table, int Axis>
struct ApplyTable {
    template <class F>
        requires(check_operator<Axis, F>())
    SURI_FN static constexpr auto of(F const& f) {
        constexpr int count = node::Shape<Table>::count;
        constexpr bool moves = count % 2 == 0;
        using Linear = Weigh<Table, Axis, moves ? below_half<Axis, F> + 1 - count / 2 : -(count / 2)>;
        constexpr auto location = moves ? across(F::location, Axis) : F::location;
        if constexpr (is_stretched<typename F::Point, Axis> && Table::derivative > 0) {
            static_assert(Table::derivative == 1,
                          "a table of a second or higher derivative holds only on equal cells; on a "
                          "stretched axis use d2dx, or a table with derivative = 0 and cell_widths");
            auto const sum = scaled<location, Linear, node::Scale<0>>(f);
            return sum * coefficient<MetricKind::inverse_width, Axis>(sum);
        } else if constexpr (Table::derivative > 2) {
            return scaled<location, Linear, InverseSpacing<Axis, 2>>(f) *
                   make_term<anywhere, InverseSpacing<Axis, Table::derivative - 2>>(f.point);
        } else {
            return scaled<location, Linear, InverseSpacing<Axis, Table::derivative>>(f);
        }
    }
};

/// This operator goes from cells to faces, or back. At second order it applies `Op` to two points, and multiplies by
/// `Scale`.
template <int Axis, int Order, template <int> class Table, Opcode Op, class Scale, MetricKind Kind>
struct StaggeredOperator {
    template <class F>
        requires(check_operator<Axis, F, Order>())
    SURI_FN static constexpr auto of(F const& f) {
        if constexpr (is_stretched<typename F::Point, Axis>)
            return fitted<Kind, Axis, Order>(f);
        else if constexpr (Order == 2)
            return scaled<across(F::location, Axis), Pair<Axis, Op, below_half<Axis, F>>, Scale>(f);
        else
            return ApplyTable<Table<Order>, Axis>::of(f);
    }
};

template <int Axis, int Order>
struct Derivative : StaggeredOperator<Axis, Order, table::Staggered, Opcode::subtract, InverseSpacing<Axis, 1>,
                                      MetricKind::staggered> {};

template <int Axis, int Order, MetricKind Kind = MetricKind::mean>
using Mean = StaggeredOperator<Axis, Order, table::Mean, Opcode::add, node::Scale<1>, Kind>;

template <int Axis, int Order>
struct CentredDerivative {
    template <class F>
        requires(check_operator<Axis, F, Order>())
    SURI_FN static constexpr auto of(F const& f) {
        if constexpr (is_stretched<typename F::Point, Axis>)
            return fitted<MetricKind::centred, Axis, Order>(f);
        else
            return ApplyTable<table::Centred<Order>, Axis>::of(f);
    }
};

template <int A, int B, int Order>
struct SecondDerivative {
    template <class F>
        requires(check_operator<A, F, Order>() && check_operator<B, F>())
    SURI_FN static constexpr auto of(F const& f) {
        using Mixed = node::Scale<2, int{A == 0 || B == 0}, int{A == 1 || B == 1}, int{A == 2 || B == 2}>;
        constexpr bool stretches = is_stretched<typename F::Point, A> || is_stretched<typename F::Point, B>;
        if constexpr (stretches && A != B)
            return CentredDerivative<lesser(A, B), Order>::of(CentredDerivative<greater(A, B), Order>::of(f));
        else if constexpr (stretches)
            return fitted<MetricKind::second, A, Order>(f);
        else if constexpr (A != B)
            return scaled<F::location, Cross<Order, lesser(A, B), greater(A, B)>, Mixed>(f);
        else if constexpr (Order == 2)
            return scaled<F::location, SecondDifference<A>, InverseSpacing<A, 2>>(f);
        else
            return ApplyTable<table::Second<Order>, A>::of(f);
    }
};

struct Cache {
    template <class F>
        requires(check_operator<0, F>())
    SURI_FN static constexpr auto of(F const& f) {
        using A = typename F::Formula;
        return make_term<F::location, node::Cached<A>>(f.point, f.point->template cache<A>(f.numbers), f);
    }
};

} // namespace detail

namespace stencil {

/// Returns the derivative along an axis, half a cell from `f`. It goes from cells to faces, or from faces to cells.
template <int Axis, int Order = 2>
SURI_FN constexpr auto derivative(detail::Operands auto const& f) {
    return detail::each<detail::Derivative<Axis, Order>>(f);
}

/// Returns the derivative at the location of `f`.
template <int Axis, int Order = 2>
SURI_FN constexpr auto centred_derivative(detail::Operands auto const& f) {
    return detail::each<detail::CentredDerivative<Axis, Order>>(f);
}

/// Returns the second derivative along one axis, or the mixed derivative along two, at the location of `f`.
template <int A, int B, int Order = 2>
SURI_FN constexpr auto second_derivative(detail::Operands auto const& f) {
    return detail::each<detail::SecondDerivative<A, B, Order>>(f);
}

/// Interpolates `f` by half a cell. At second order, the result is the mean of two neighbours.
template <int Axis, int Order = 2>
SURI_FN constexpr auto avg(detail::Operands auto const& f) {
    return detail::each<detail::Mean<Axis, Order>>(f);
}

/// Returns the harmonic mean of two neighbours, half a cell from `f`. It is zero if either neighbour is.
template <int Axis>
SURI_FN constexpr auto harm(detail::Operands auto const& f) {
    return 1 / detail::each<detail::Mean<Axis, 2, detail::MetricKind::series_mean>>(1 / f);
}

/// Applies the table's weights to successive points along an axis, centred on the result, and divides by a power of the
/// spacing.
template <int Axis, WeightTable Table>
SURI_FN constexpr auto weigh(detail::Operands auto const& f) {
    return detail::each<detail::ApplyTable<Table, Axis>>(f);
}

/// Marks a term that is costly and is used at several offsets. A CPU then computes the term once for each point of a
/// small box, before the rest of the stencil. A GPU, which has arithmetic to spare, computes it wherever it is used.
SURI_FN constexpr auto cached(detail::Operands auto const& f) {
    return detail::each<detail::Cache>(f);
}

#define SURI_ALONG(name, general, ...)                                                                                 \
    template <int Order = 2>                                                                                           \
    SURI_FN constexpr auto name(detail::Operands auto const& f) {                                                      \
        return stencil::general<__VA_ARGS__, Order>(f);                                                                \
    }

#define SURI_FOR_AXIS(letter, axis)                                                                                    \
    SURI_ALONG(dd##letter, derivative, axis)                                                                           \
    SURI_ALONG(cd##letter, centred_derivative, axis)                                                                   \
    SURI_ALONG(d2d##letter, second_derivative, axis, axis)                                                             \
    SURI_ALONG(avg_##letter, avg, axis)                                                                                \
    SURI_FN constexpr auto harm_##letter(detail::Operands auto const& f) {                                             \
        return harm<axis>(f);                                                                                          \
    }                                                                                                                  \
    template <WeightTable Table>                                                                                       \
    SURI_FN constexpr auto weigh_##letter(detail::Operands auto const& f) {                                            \
        return weigh<axis, Table>(f);                                                                                  \
    }

// These define ddx, cdx, d2dx, avg_x, harm_x and weigh_x, and the same for y and z.
SURI_FOR_AXIS(x, 0)
SURI_FOR_AXIS(y, 1)
SURI_FOR_AXIS(z, 2)
SURI_ALONG(d2dxy, second_derivative, 0, 1)
SURI_ALONG(d2dxz, second_derivative, 0, 2)
SURI_ALONG(d2dyz, second_derivative, 1, 2)

#undef SURI_FOR_AXIS
#undef SURI_ALONG

} // namespace stencil
} // namespace suri
