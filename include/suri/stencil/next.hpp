// `next` and `rate`, through which a stencil writes its results.
#pragma once

#include <suri/stencil/combine.hpp>

namespace suri {
namespace detail {

template <class X>
inline constexpr bool is_target = false;
template <class P, stencil::Location L, class Leaf, int Slot>
inline constexpr bool is_target<stencil::Term<P, L, node::Field<Leaf, Slot>>> = Leaf::writable;
template <class... Xs>
inline constexpr bool is_target<stencil::Vector<Xs...>> = (is_target<Xs> && ...);
template <class... Xs>
inline constexpr bool is_target<stencil::Tensor<Xs...>> = (is_target<Xs> && ...);

template <bool Rate>
struct Write {
    template <class Target, class X>
    SURI_FN static constexpr bool of(Target const& target, X const& x) {
        using P = typename Target::Point;
        static_assert(sizeof(CommonLocation<Target::location, Operand<X>::location>) != 0);
        static_assert(!Operand<X>::condition, "a field holds numbers; write select(condition, 1, 0)");
        static_assert(!Rate || Target::Formula::Kind::can_evolve, "only a field of float or double has a rate");
        target.point->template write<Rate>(Target::Formula::template slot<P>(target.numbers), simd_value_of<P>(x));
        return true;
    }
};

template <class Target, bool Rate>
struct Next {
    static_assert(is_target<Target>, "next takes a field or a reduction that is an argument of the stage, not a "
                                     "number or a formula; only a stage without fields sets a Scalar");

    template <class X>
        requires is_operand<X>
    // NOLINTNEXTLINE(misc-unconventional-assign-operator): a write cannot be read back or chained
    SURI_FN constexpr void operator=(X x) const {
        static_assert(AnyCompound<Target> || !AnyCompound<X>, "a field holds one number; assign one component");
        each<Write<Rate>>(target, x);
    }

    template <class X>
    SURI_FN constexpr void operator+=(X /*x*/) const {
        static_assert(never<X>, "a stage writes each field once; write next(F) = F + x");
    }

    Target target;
};

} // namespace detail

namespace stencil {

/// `next(F) = x` sets the field `F` at the present point. Every read in the stage still sees the old values.
/// For a reduction, `x` is what the point contributes.
template <detail::Operands Target>
SURI_FN constexpr detail::Next<Target, false> next(Target const& target) {
    return {target};
}

/// `rate(F) = x` says that ∂F/∂t is `x`. The stage then goes into an integrator, which advances `F`.
template <detail::Operands Target>
SURI_FN constexpr detail::Next<Target, true> rate(Target const& target) {
    return {target};
}

} // namespace stencil
} // namespace suri
