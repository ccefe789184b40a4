// Applies an operation to terms, values and literals, and decides which kind of operand the result is.
#pragma once

#include <suri/stencil/rewrite.hpp>
#include <suri/stencil/term.hpp>

#include <utility>

namespace suri::detail {

template <class X, class... Rest>
SURI_FN constexpr auto const& first_non_literal(X const& x, Rest const&... rest) {
    if constexpr (Number<X>)
        return first_non_literal(rest...);
    else
        return x;
}

template <int Nth, class P, class X>
SURI_FN constexpr typename P::Invariant number_of(X const& x) {
    if constexpr (Number<X>)
        return static_cast<typename P::Invariant>(x);
    else
        return x.numbers[Nth];
}

// Each number has a separate assignment, because g++ would not unroll a long loop, and would then keep the term in
// memory.
template <class P, class X, int... Nth>
SURI_FN constexpr typename P::Invariant* append_numbers(typename P::Invariant* to, [[maybe_unused]] X const& x,
                                                        std::integer_sequence<int, Nth...>) {
    ((to[Nth] = number_of<Nth, P>(x)), ...);
    return to + sizeof...(Nth);
}

/// Returns the term with this location and formula. Its numbers are the numbers of `xs`, in order.
template <stencil::Location L, class Node, class P, class... Xs>
SURI_FN constexpr stencil::Term<P, L, Node> make_term(P* point, Xs const&... xs) {
    stencil::Term<P, L, Node> term(point);
    if constexpr (Node::numbers > 0) {
        auto* to = term.numbers;
        ((to = append_numbers<P>(to, xs, std::make_integer_sequence<int, Operand<Xs>::Formula::numbers>{})), ...);
    }
    return term;
}

template <stencil::Location... Locations>
constexpr bool agree_along(int axis) {
    return !((spans(Locations, axis) && staggered(Locations, axis)) || ...) ||
           !((spans(Locations, axis) && !staggered(Locations, axis)) || ...);
}

/// Finds the location of a formula whose terms lie at `Locations`. They are template arguments so that the compiler's
/// message shows them.
template <stencil::Location... Locations>
struct CommonLocation {
    static_assert(agree_along<Locations...>(0), "these terms lie at different locations, half a cell apart along x; "
                                                "move one with avg_x or avg_to");
    static_assert(agree_along<Locations...>(1), "these terms lie at different locations, half a cell apart along y; "
                                                "move one with avg_y or avg_to");
    static_assert(agree_along<Locations...>(2), "these terms lie at different locations, half a cell apart along z; "
                                                "move one with avg_z or avg_to");
    static constexpr auto location = location_of(((bits_of(Locations) | ...) & 7) | ((bits_of(Locations) & ...) & ~7));
};

template <class... Xs>
inline constexpr unsigned condition_bits = 0;

template <class X, class... Rest>
inline constexpr unsigned condition_bits<X, Rest...> = (Operand<X>::condition ? 1 : 0) + 2 * condition_bits<Rest...>;

template <class P, class X>
SURI_FN constexpr typename P::Integers integers_of(X const& x) {
    if constexpr (is_integer<X>)
        return x.lanes;
    else
        return P::to_integers(x);
}

template <Opcode Op>
struct Combine {
    /// Returns a value if any operand is a value, and otherwise a term. An operation on loop invariants alone is
    /// computed at once, so that a variable that accumulates them keeps its type through a loop.
    template <class... Xs>
    SURI_FN static constexpr auto of(Xs const&... xs) {
        static_assert(condition_bits<Xs...> == condition_operands<Op>,
                      "a condition is no number, and a number no condition; write select(a < b, 1, 0) or a != 0");
        using P = typename std::remove_cvref_t<decltype(first_non_literal(xs...))>::Point;
        if constexpr (takes_integers<Op> && ((is_integer<Xs> || Integer<Xs>) && ...)) {
            using Result = std::conditional_t<yields_condition<Op>, stencil::Value<P, true>, stencil::Whole<P>>;
            return Result(P::template compute_integer<Op>(integers_of<P>(xs)...));
        } else if constexpr (!takes_reals<Op>) {
            static_assert(never<P>, "%, & and | take whole numbers; write whole(x) for a mask or a number");
        } else if constexpr (((is_value<Xs> || is_integer<Xs>) || ...)) {
            return stencil::Value<P, yields_condition<Op>>(P::template compute<Op>(simd_value_of<P>(xs)...));
        } else if constexpr ((std::same_as<typename Operand<Xs>::Formula, node::Invariant> && ...)) {
            using Truth = node::Apply<Opcode::not_equal, node::Invariant, node::Constant<0>>;
            stencil::Term<P, anywhere, std::conditional_t<yields_condition<Op>, Truth, node::Invariant>> number(
                first_non_literal(xs...).point);
            number.numbers[0] = P::template compute_invariant<Op>(number_of<0, P>(xs)...);
            return number;
        } else {
            using Node = typename node::Rewrite<Op, typename Operand<Xs>::Formula...>::type;
            return make_term<CommonLocation<Operand<Xs>::location...>::location, Node>(first_non_literal(xs...).point,
                                                                                       xs...);
        }
    }
};

template <Opcode Op, class... Xs>
SURI_FN constexpr auto combine(Xs const&... xs) {
    if constexpr ((AnyCompound<Xs> || ...))
        return each<Combine<Op>>(xs...);
    else
        return Combine<Op>::of(xs...);
}

} // namespace suri::detail
