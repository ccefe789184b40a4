// A number whose arithmetic is handed to an `Emitter`. What is written once and is generic in its number type, such as
// a derivative in the table of operations or the Runge-Kutta update, becomes nodes or generated text when called with
// it.
#pragma once

#include <suri/stencil/operations.hpp>

namespace suri::detail::ir {

class Emitter {
public:
    virtual int apply(Opcode code, int a, int b = -1, int c = -1) = 0;
    virtual int number(double value) = 0;

protected:
    ~Emitter() = default;
};

// This namespace keeps the functions below from hiding those for numbers and packs.
namespace expression {

struct Expression {
    Emitter* emitter;
    int node;
};

/// Expressions and plain numbers, of which at least one is an expression.
template <class... Xs>
concept Expressions = ((std::same_as<Xs, Expression> || Number<Xs>) && ...) && !(Number<Xs> && ...);

template <class... Xs>
Expression emit(Opcode code, Xs... xs) {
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
    return {emitter, emitter->apply(code, node_of(xs)...)};
}

#define SURI_OPERATION(name, ...)                                                                                      \
    template <class... Xs>                                                                                             \
        requires Expressions<Xs...>                                                                                    \
    Expression name(Xs... xs) {                                                                                        \
        return emit(Opcode::name, xs...);                                                                              \
    }
SURI_OPERATIONS
#undef SURI_OPERATION

#define SURI_BINARY(name, code)                                                                                        \
    template <class A, class B>                                                                                        \
        requires Expressions<A, B>                                                                                     \
    Expression name(A a, B b) {                                                                                        \
        return emit(Opcode::code, a, b);                                                                               \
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
