// Applying an operation to terms, values and literals.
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

template <int I, class P, class X>
SURI_FN constexpr typename P::Uniform number_of(X const& x) {
    if constexpr (Number<X>)
        return static_cast<typename P::Uniform>(x);
    else
        return x.numbers[I];
}

// One assignment for each number: g++ would leave a long loop, and with it the whole term, in memory.
template <class P, class X, int... I>
SURI_FN constexpr typename P::Uniform* append_numbers(typename P::Uniform* to, [[maybe_unused]] X const& x,
                                                      std::integer_sequence<int, I...>) {
    ((to[I] = number_of<I, P>(x)), ...);
    return to + sizeof...(I);
}

/// The term with this location and formula, whose numbers are those of `xs`.
template <stencil::Location L, class Node, class P, class... Xs>
SURI_FN constexpr stencil::Term<P, L, Node> make_term(P* point, Xs const&... xs) {
    stencil::Term<P, L, Node> term(point);
    if constexpr (Node::numbers > 0) {
        auto* to = term.numbers;
        ((to = append_numbers<P>(to, xs, std::make_integer_sequence<int, Operand<Xs>::Formula::numbers>{})), ...);
    }
    return term;
}

/// Its arguments show up in the compiler's message.
template <stencil::Location... Locations>
struct Meet {
    static constexpr stencil::Location location = [] {
        auto found = anywhere;
        ((found = Locations == anywhere ? found : Locations), ...);
        return found;
    }();
    static_assert(((Locations == anywhere || Locations == location) && ...),
                  "these terms lie at different locations; move one with avg_x, avg_y or avg_z");
};

template <class... Xs>
inline constexpr unsigned condition_bits = 0;

template <class X, class... Rest>
inline constexpr unsigned condition_bits<X, Rest...> = (Operand<X>::condition ? 1 : 0) + 2 * condition_bits<Rest...>;

/// A value if any operand is one, and otherwise a term. Numbers among themselves are computed at once, so that their
/// type stays the same through a loop.
template <class Op, class... Xs>
SURI_FN constexpr auto combine(Xs const&... xs) {
    static_assert(condition_bits<Xs...> == Op::takes_conditions,
                  "a condition is no number, and a number no condition; write select(a < b, 1, 0) or a != 0");
    using P = typename std::remove_cvref_t<decltype(first_non_literal(xs...))>::Point;
    if constexpr ((is_value<Xs> || ...)) {
        return stencil::Value<P, Op::yields_condition>(P::template compute<Op>(lanes_of<P>(xs)...));
    } else if constexpr ((std::same_as<typename Operand<Xs>::Formula, node::Uniform> && ...) && !Op::yields_condition) {
        stencil::Term<P, anywhere, node::Uniform> number(first_non_literal(xs...).point);
        number.numbers[0] = P::template compute_uniform<Op>(number_of<0, P>(xs)...);
        return number;
    } else {
        using Node = typename node::Rewrite<Op, typename Operand<Xs>::Formula...>::type;
        return make_term<Meet<Operand<Xs>::location...>::location, Node>(first_non_literal(xs...).point, xs...);
    }
}

} // namespace suri::detail
