// The only rewriting that Suri does to a term: it merges scale factors, and fuses products with sums. The rules depend
// on the term's type alone, so every sweep rounds in the same way.
#pragma once

#include <suri/stencil/node.hpp>

namespace suri::detail::node {

/// Splits a formula into its scale factor and the rest. Factors move outwards and merge, as they would by hand, so
/// `ddx(avg_x(k) * ddx(T))` multiplies by 1 / 2h² once.
template <class Node>
struct Unscaled {
    using Bare = Node;
    using Factor = Scale<0>;
};

template <class A, int Halvings, int X, int Y, int Z>
struct Unscaled<Product<A, Scale<Halvings, X, Y, Z>>> {
    using Bare = A;
    using Factor = Scale<Halvings, X, Y, Z>;
};

template <class S, class T>
struct Merge;

template <int H1, int X1, int Y1, int Z1, int H2, int X2, int Y2, int Z2>
struct Merge<Scale<H1, X1, Y1, Z1>, Scale<H2, X2, Y2, Z2>> {
    // Higher powers of a spacing in metres could leave the range of a float.
    static constexpr bool fits = H1 + H2 <= 8 && X1 + Y1 + Z1 + X2 + Y2 + Z2 <= 2;
    using Factor = Scale<H1 + H2, X1 + X2, Y1 + Y2, Z1 + Z2>;
};

/// This is `Linear<A>` times `S`, for an operator `Linear` that commutes with a constant factor.
template <template <class> class Linear, class A, class S, class M = Merge<typename Unscaled<A>::Factor, S>>
using Scaled =
    std::conditional_t<M::fits, Product<Linear<typename Unscaled<A>::Bare>, typename M::Factor>, Product<Linear<A>, S>>;

/// `type` is the formula that applies `Op` to these operands.
template <Opcode Op, class... Operands>
struct Rewrite : std::type_identity<Apply<Op, Operands...>> {};

template <class A, class B>
struct Rewrite<Opcode::multiply, A, B> {
    using M = Merge<typename Unscaled<A>::Factor, typename Unscaled<B>::Factor>;
    using type =
        std::conditional_t<M::fits && !std::same_as<typename M::Factor, Scale<0>>,
                           Product<Product<typename Unscaled<A>::Bare, typename Unscaled<B>::Bare>, typename M::Factor>,
                           Product<A, B>>;
};

template <Opcode Op>
concept Additive = Op == Opcode::add || Op == Opcode::subtract;

template <class Node>
inline constexpr bool is_product = false;

template <class A, class B>
inline constexpr bool is_product<Product<A, B>> = true;

/// A sum or difference fuses with an operand that is a product. If both operands are products, it fuses with the
/// right-hand one.
template <Opcode Op, class A, class B, class C>
    requires Additive<Op>
struct Rewrite<Op, A, Product<B, C>>
    : std::type_identity<Apply<(Op == Opcode::add ? Opcode::add_mul : Opcode::subtract_mul), A, B, C>> {};

template <Opcode Op, class A, class B, class C>
    requires(Additive<Op> && !is_product<C>)
struct Rewrite<Op, Product<A, B>, C>
    : std::type_identity<Apply<(Op == Opcode::add ? Opcode::mul_add : Opcode::mul_subtract), A, B, C>> {};

} // namespace suri::detail::node
