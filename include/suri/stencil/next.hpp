#pragma once

#include <suri/stencil/combine.hpp>

namespace suri {
namespace detail {

template <class P, stencil::Location L, int Argument>
struct Next {
    template <class X>
        requires(Operands<X> || Number<X>)
    // NOLINTNEXTLINE(misc-unconventional-assign-operator): a write cannot be read back or chained
    SURI_FN constexpr void operator=(X x) const {
        static_assert(Meet<L, Operand<X>::location>::location == L);
        static_assert(!Operand<X>::condition, "a field holds numbers; write select(condition, 1, 0)");
        point->template write<Argument>(lanes_of<P>(x));
    }

    P* point;
};

} // namespace detail

namespace stencil {

/// `next(F) = x` sets the field `F` at the present point. Every read in the stage still sees the old values.
template <class P, Location L, int Argument>
SURI_FN constexpr detail::Next<P, L, Argument> next(Term<P, L, detail::node::Field<Argument>> const& field) {
    return {field.point};
}

template <detail::Operands X>
SURI_FN constexpr auto next(X const&) {
    static_assert(detail::never<X>, "next takes a field that is an argument of the stage, not a number or a formula");
}

} // namespace stencil
} // namespace suri
