// Arithmetic, comparisons and powers on terms and values, and on each component of vectors and tensors. Stencils call
// them unqualified.
#pragma once

#include <suri/stencil/combine.hpp>

namespace suri::stencil {

// Operands are taken by value, since device code cannot bind a reference to a named constant.
#define SURI_UNARY(name, Op)                                                                                           \
    template <detail::Operands A>                                                                                      \
    SURI_FN constexpr auto name(A a) {                                                                                 \
        return detail::combine<detail::Opcode::Op>(a);                                                                 \
    }

#define SURI_BINARY(name, Op)                                                                                          \
    template <class A, class B>                                                                                        \
        requires detail::Operands<A, B>                                                                                \
    SURI_FN constexpr auto name(A a, B b) {                                                                            \
        return detail::combine<detail::Opcode::Op>(a, b);                                                              \
    }

#define SURI_TERNARY(name, Op)                                                                                         \
    template <class A, class B, class C>                                                                               \
        requires detail::Operands<A, B, C>                                                                             \
    SURI_FN constexpr auto name(A a, B b, C c) {                                                                       \
        return detail::combine<detail::Opcode::Op>(a, b, c);                                                           \
    }

#define SURI_COMPOUND(sign)                                                                                            \
    template <detail::Operands A, class B>                                                                             \
        requires detail::Operands<A, B>                                                                                \
    SURI_FN constexpr A& operator sign##=(A & a, [[maybe_unused]] B b) {                                               \
        if constexpr (std::same_as<A, decltype(a sign b)>)                                                             \
            return a = a sign b;                                                                                       \
        else                                                                                                           \
            return static_cast<void>(detail::is_reported<detail::AccumulatedInTerm, A>), a;                            \
    }                                                                                                                  \
    template <Number A, detail::Operands B>                                                                            \
    SURI_FN constexpr A& operator sign##=(A & a, B const& /*b*/) {                                                     \
        return static_cast<void>(detail::is_reported<detail::AccumulatedInNumber, B>), a;                              \
    }

SURI_UNARY(operator-, negate)
SURI_BINARY(operator+, add)
SURI_BINARY(operator-, subtract)
SURI_BINARY(operator*, multiply)
SURI_BINARY(operator/, divide)
/// `%`, `&` and `|` take integers. An integer division by zero gives zero, and so does its remainder, because `select`
/// computes both of its branches.
SURI_BINARY(operator%, modulo)
SURI_BINARY(operator&, bit_and)
SURI_BINARY(operator|, bit_or)
SURI_COMPOUND(+)
SURI_COMPOUND(-)
SURI_COMPOUND(*)
SURI_COMPOUND(/)

SURI_BINARY(operator<, less)
SURI_BINARY(operator<=, less_equal)
SURI_BINARY(operator>, greater)
SURI_BINARY(operator>=, greater_equal)
SURI_BINARY(operator==, equal)
SURI_BINARY(operator!=, not_equal)
SURI_UNARY(operator!, logical_not)
SURI_BINARY(operator&&, logical_and)
SURI_BINARY(operator||, logical_or)

/// `select(condition, a, b)` is `a` where the condition holds and `b` elsewhere. Both are computed everywhere.
SURI_TERNARY(select, select)
/// Returns `a * b + c`, fused where the hardware can. Terms fuse `a * b + c` by themselves, but values do not.
SURI_TERNARY(mul_add, mul_add)

SURI_BINARY(min, min)
SURI_BINARY(max, max)
SURI_UNARY(abs, abs)
SURI_UNARY(sqrt, sqrt)

#undef SURI_UNARY
#undef SURI_BINARY
#undef SURI_TERNARY
#undef SURI_COMPOUND

/// An exponent of integer type costs a few multiplications. Any other exponent calls the C library.
template <class A, class B>
    requires detail::Operands<A, B>
SURI_FN constexpr auto pow(A base, B exponent) {
    return detail::combine<(Integer<B> ? detail::Opcode::integer_pow : detail::Opcode::pow)>(base, exponent);
}

/// Returns the present point's value, rounded towards zero to an integer. An integer field's value is exact.
template <detail::Operands X>
    requires(!detail::AnyCompound<X>)
SURI_FN constexpr auto whole(X const& x) {
    using P = typename X::Point;
    using Formula = typename detail::Operand<X>::Formula;
    if constexpr (detail::is_integer<X>)
        return x;
    else if constexpr (std::same_as<Formula, detail::node::Invariant>)
        return Whole<P>(P::to_integers(x.numbers[0]));
    else if constexpr (requires { requires Integer<typename Formula::Element>; })
        return Whole<P>(x.point->template read_integer<typename Formula::Kind>(Formula::template slot<P>(x.numbers)));
    else
        return Whole<P>(P::to_integers(detail::simd_value_of<P>(x)));
}

// For two operands of one type, these overloads win over std's templates, and over HIP's in the global namespace.
#define SURI_EXTREME(name, Op)                                                                                         \
    template <class P, bool C>                                                                                         \
    SURI_FN constexpr auto name(Value<P, C> const& a, Value<P, C> const& b) {                                          \
        return detail::combine<detail::Opcode::Op>(a, b);                                                              \
    }                                                                                                                  \
    template <class P>                                                                                                 \
    SURI_FN constexpr auto name(Whole<P> const& a, Whole<P> const& b) {                                                \
        return detail::combine<detail::Opcode::Op>(a, b);                                                              \
    }                                                                                                                  \
    template <class P, Location L, class Node>                                                                         \
    SURI_FN constexpr auto name(Term<P, L, Node> const& a, Term<P, L, Node> const& b) {                                \
        return detail::combine<detail::Opcode::Op>(a, b);                                                              \
    }                                                                                                                  \
    template <class... Xs>                                                                                             \
        requires detail::Operands<Vector<Xs...>>                                                                       \
    SURI_FN constexpr auto name(Vector<Xs...> const& a, Vector<Xs...> const& b) {                                      \
        return detail::combine<detail::Opcode::Op>(a, b);                                                              \
    }

SURI_EXTREME(min, min)
SURI_EXTREME(max, max)
#undef SURI_EXTREME

template <detail::Operands A>
SURI_FN constexpr A operator+(A const& a) {
    return a;
}

} // namespace suri::stencil
