// Operators over all the grid's axes. `grad`, `div` and `curl` are staggered, and move their result by half a cell;
// `cgrad`, `cdiv` and `ccurl` are centred, for fields that share a location.
#pragma once

#include <suri/stencil/algebra.hpp>
#include <suri/stencil/operators.hpp>

namespace suri {
namespace detail {

template <class X>
constexpr int rank_of() {
    if constexpr (AnyCompound<X>)
        return rank_of<FirstComponent<X>>();
    else
        return X::Point::rank;
}

template <class X>
using AxesOf = std::make_integer_sequence<int, rank_of<X>()>;

/// Builds the gradient, divergence and curl from the first derivative `D<Axis, Order>::of`.
template <template <int, int> class D, int Order>
struct Nabla {
    /// Returns the gradient. `each` applies `of` to every component, so a vector's gradient is a matrix with a row for
    /// each component.
    template <class F>
    SURI_FN static constexpr auto of(F const& f) {
        return gradient(f, AxesOf<F>{});
    }

    template <class V>
    SURI_FN static constexpr auto divergence(V const& v) {
        if constexpr (Square<V>)
            return divergences(v, RowsOf<V>{});
        else
            return sum(v, std::make_integer_sequence<int, lesser(rank_of<V>(), dimension_of<V>)>{});
    }

    template <class V>
    SURI_FN static constexpr auto curl(V const& v) {
        constexpr int rank = rank_of<V>();
        static_assert(
            rank >= 2 && (dimension_of<V> == 3 || (rank == 2 && dimension_of<V> != 1)),
            "curl takes a vector of three components, or on two axes one of two, or a number for its z component");
        if constexpr (dimension_of<V> == 0)
            return stencil::Vector{d<1>(v), -d<0>(v)};
        else if constexpr (dimension_of<V> == 2)
            return d<0>(v.y) - d<1>(v.x);
        else if constexpr (rank == 2)
            return stencil::Vector{d<1>(v.z), -d<0>(v.z), d<0>(v.y) - d<1>(v.x)};
        else
            return stencil::Vector{d<1>(v.z) - d<2>(v.y), d<2>(v.x) - d<0>(v.z), d<0>(v.y) - d<1>(v.x)};
    }

private:
    template <int Axis, class F>
    SURI_FN static constexpr auto d(F const& f) {
        return D<Axis, Order>::of(f);
    }

    template <class F, int... Axis>
    SURI_FN static constexpr auto gradient(F const& f, std::integer_sequence<int, Axis...>) {
        return stencil::Vector{d<Axis>(f)...};
    }

    template <class V, int... Axis>
    SURI_FN static constexpr auto sum(V const& v, std::integer_sequence<int, Axis...>) {
        return (... + d<Axis>(component<Axis>(v)));
    }

    template <class M, int... Row>
    SURI_FN static constexpr auto divergences(M const& m, std::integer_sequence<int, Row...> axes) {
        return stencil::Vector{divergence(row<Row>(m, axes))...};
    }
};

template <int Order>
struct Laplace {
    template <class F>
    SURI_FN static constexpr auto of(F const& f) {
        return sum(f, AxesOf<F>{});
    }

    template <class F, int... Axis>
    SURI_FN static constexpr auto sum(F const& f, std::integer_sequence<int, Axis...>) {
        return (... + SecondDerivative<Axis, Axis, Order>::of(f));
    }
};

template <int Order>
struct Hessian {
    template <class F>
    SURI_FN static constexpr auto of(F const& f) {
        if constexpr (rank_of<F>() == 1)
            return stencil::Tensor{d<0, 0>(f)};
        else if constexpr (rank_of<F>() == 2)
            return stencil::Tensor{d<0, 0>(f), d<1, 1>(f), d<0, 1>(f)};
        else
            return stencil::Tensor{d<0, 0>(f), d<1, 1>(f), d<2, 2>(f), d<0, 1>(f), d<0, 2>(f), d<1, 2>(f)};
    }

private:
    template <int A, int B, class F>
    SURI_FN static constexpr auto d(F const& f) {
        return SecondDerivative<A, B, Order>::of(f);
    }
};

template <int Order, int Row, class V, int... Axis>
SURI_FN constexpr auto derivative_of_divergence(V const& v, std::integer_sequence<int, Axis...>) {
    return (... + SecondDerivative<Row, Axis, Order>::of(component<Axis>(v)));
}

template <int Order, class V, int... Axis>
SURI_FN constexpr auto gradient_of_divergence(V const& v, std::integer_sequence<int, Axis...> axes) {
    return stencil::Vector{derivative_of_divergence<Order, Axis>(v, axes)...};
}

template <int Order, MetricKind Kind = MetricKind::mean>
struct MeanTo {
    template <class Target, class F>
    SURI_FN static constexpr auto of(Target const& /*target*/, F const& f) {
        static_assert(is_term<Target>, "avg_to needs a field or a term to say where; a value has no location");
        if constexpr (Number<F>)
            return f;
        else
            return along<2, Target>(along<1, Target>(along<0, Target>(f)));
    }

private:
    template <int Axis, class Target, class F>
    SURI_FN static constexpr auto along(F const& f) {
        static_assert(check_operator<0, F>());
        if constexpr (agree_along<Target::location, F::location>(Axis))
            return f;
        else
            return Mean<Axis, Order, Kind>::of(f);
    }
};

template <Opcode Op>
struct Neighbourhood {
    template <class F>
    SURI_FN static constexpr auto of(F const& f) {
        static_assert(check_operator<0, F>());
        return make_term<F::location, decltype(formula<F::Point::rank - 1, typename F::Formula>())>(f.point, f);
    }

private:
    template <int Axis, class A>
    static constexpr auto formula() {
        if constexpr (Axis < 0)
            return A{};
        else
            return node::Neighbours<Op, decltype(formula<Axis - 1, A>()),
                                    node::Neighbours<Op, node::Shift<Axis, -1, A>, node::Shift<Axis, 1, A>>>{};
    }
};

} // namespace detail

namespace stencil {

/// Returns the gradient. For a vector, it is a matrix whose row i is the gradient of component i.
template <int Order = 2>
SURI_FN constexpr auto grad(detail::Operands auto const& f) {
    return detail::each<detail::Nabla<detail::Derivative, Order>>(f);
}

/// Returns the divergence. For a tensor or a matrix, it is the vector of the rows' divergences.
template <int Order = 2, detail::Operands V>
    requires detail::AnyCompound<V>
SURI_FN constexpr auto div(V const& v) {
    return detail::Nabla<detail::Derivative, Order>::divergence(v);
}

/// Returns the curl. In two dimensions, the curl of a two-component vector is only the z component, and `curl(psi)`
/// treats the scalar `psi` as a z component and returns a vector.
template <int Order = 2>
SURI_FN constexpr auto curl(detail::Operands auto const& v) {
    return detail::Nabla<detail::Derivative, Order>::curl(v);
}

template <int Order = 2>
SURI_FN constexpr auto cgrad(detail::Operands auto const& f) {
    return detail::each<detail::Nabla<detail::CentredDerivative, Order>>(f);
}

template <int Order = 2, detail::Operands V>
    requires detail::AnyCompound<V>
SURI_FN constexpr auto cdiv(V const& v) {
    return detail::Nabla<detail::CentredDerivative, Order>::divergence(v);
}

template <int Order = 2>
SURI_FN constexpr auto ccurl(detail::Operands auto const& v) {
    return detail::Nabla<detail::CentredDerivative, Order>::curl(v);
}

/// Returns the sum of the second derivatives, at the location of `f`.
template <int Order = 2>
SURI_FN constexpr auto laplace(detail::Operands auto const& f) {
    return detail::each<detail::Laplace<Order>>(f);
}

/// Returns the `Tensor` of all second derivatives, at the location of `f`.
template <int Order = 2>
SURI_FN constexpr auto hessian(detail::Operands auto const& f) {
    return detail::each<detail::Hessian<Order>>(f);
}

/// Returns ∇(∇·v) for a vector whose components share a location. It uses second derivatives, and so reads only half as
/// far as `cgrad(cdiv(v))`.
template <int Order = 2, detail::VectorOperand V>
SURI_FN constexpr auto grad_div(V const& v) {
    return detail::gradient_of_divergence<Order>(v, detail::AxesOf<V>{});
}

/// Returns the symmetric part of `grad(v)`.
template <int Order = 2, detail::VectorOperand V>
SURI_FN constexpr auto strain_rate(V const& v) {
    return symmetric(grad<Order>(v));
}

/// Moves `f` to the location of `target`, with `avg` along each axis on which they differ. Either may be a vector or a
/// tensor.
template <int Order = 2, class Target, class F>
    requires detail::Operands<Target, F>
SURI_FN constexpr auto avg_to(Target const& target, F f) {
    return detail::each<detail::MeanTo<Order>>(target, f);
}

/// Returns the harmonic mean of the points that `avg_to` would use.
template <class Target, class F>
    requires detail::Operands<Target> && detail::Operands<F>
SURI_FN constexpr auto harm_to(Target const& target, F const& f) {
    return 1 / detail::each<detail::MeanTo<2, detail::MetricKind::series_mean>>(target, 1 / f);
}

/// Returns the minimum over a point and its two neighbours along each axis.
SURI_FN constexpr auto local_min(detail::Operands auto const& f) {
    return detail::each<detail::Neighbourhood<detail::Opcode::min>>(f);
}

SURI_FN constexpr auto local_max(detail::Operands auto const& f) {
    return detail::each<detail::Neighbourhood<detail::Opcode::max>>(f);
}

} // namespace stencil
} // namespace suri
