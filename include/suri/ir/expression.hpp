// A number whose arithmetic is handed to an `Emitter`. Some formulas are generic in their number type, such as the
// derivatives in the table of operations and the Runge-Kutta update. Called with these numbers, they produce nodes or
// generated text.
#pragma once

#include <suri/ir/trace.hpp>

namespace suri::detail::ir {

class Emitter {
public:
    virtual NodeId apply(Opcode opcode, NodeId a, NodeId b = NodeId::none, NodeId c = NodeId::none) = 0;
    virtual NodeId number(double value) = 0;

protected:
    ~Emitter() = default;
};

// This namespace keeps the functions below from hiding those for numbers and packs.
namespace expression {

struct Expression {
    Emitter* emitter;
    NodeId node;
};

/// The types are expressions or plain numbers, and at least one is an expression.
template <class... Xs>
concept Operands = ((std::same_as<Xs, Expression> || Number<Xs>) && ...) && !(Number<Xs> && ...);

template <class... Xs>
Expression operation(Opcode opcode, Xs... xs) {
    Emitter* emitter = nullptr;
    auto const find_emitter = [&]<class X>(X x) {
        if constexpr (!Number<X>)
            emitter = x.emitter;
    };
    auto const node_of = [&]<class X>(X x) {
        if constexpr (Number<X>)
            return emitter->number(x);
        else
            return x.node;
    };
    (find_emitter(xs), ...);
    return {emitter, emitter->apply(opcode, node_of(xs)...)};
}

#define SURI_OPERATION(name, ...)                                                                                      \
    template <class... Xs>                                                                                             \
        requires Operands<Xs...>                                                                                       \
    Expression name(Xs... xs) {                                                                                        \
        return operation(Opcode::name, xs...);                                                                         \
    }
SURI_OPERATIONS
#undef SURI_OPERATION

#define SURI_BINARY(name, opcode)                                                                                      \
    template <class A, class B>                                                                                        \
        requires Operands<A, B>                                                                                        \
    Expression name(A a, B b) {                                                                                        \
        return operation(Opcode::opcode, a, b);                                                                        \
    }
SURI_BINARY(operator+, add)
SURI_BINARY(operator-, subtract)
SURI_BINARY(operator*, multiply)
SURI_BINARY(operator/, divide)
SURI_BINARY(operator<, less)
SURI_BINARY(operator>=, greater_equal)
SURI_BINARY(operator==, equal)
SURI_BINARY(operator!=, not_equal)
SURI_BINARY(operator&&, logical_and)
SURI_BINARY(rounded_product, multiply)
#undef SURI_BINARY

inline Expression operator-(Expression a) {
    return negate(a);
}

} // namespace expression

using expression::Expression;

} // namespace suri::detail::ir
