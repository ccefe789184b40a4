#include <suri/core/float_mode.hpp>
#include <suri/ir/builder.hpp>
#include <suri/ir/interpreter.hpp>

#include <cmath>

namespace suri::detail::ir {

int Builder::apply(Opcode code, Kind kind, int a, int b, int c) {
    if (int const other = rules_.target ? lowered(code, kind, a, b, c) : -1; other >= 0)
        return other;
    Node node{.code = code, .kind = kind, .operands = {a, b, c}, .known = Known::when_generated};
    for (int const operand : node.inputs())
        node.known = greater(node.known, graph[operand].known);

    // The target's C library may round in another way than this process's.
    bool const can_evaluate = !rules_.target || info_of(code).group != OperationClass::library;
    if (node.known == Known::when_generated && can_evaluate)
        return kind == Kind::integer ? graph.integer(bit_cast<Index>(evaluate(node))) : literal(kind, evaluate(node));
    if (int const other = simplified(code, kind, a, b, c); other >= 0)
        return other;
    if (node.known == Known::when_called && can_evaluate && (kind == Kind::real || kind == Kind::invariant))
        node.value = rounded(kind, evaluate(node));
    else
        node.known = greater(node.known, Known::for_all_points);
    return graph.add(node);
}

/// Gives one form to what can be written in several, and spells out what the target has no instruction for.
int Builder::lowered(Opcode code, Kind kind, int a, int b, int c) {
    using enum Opcode;
    if (code == add_mul)
        return apply(mul_add, kind, b, c, a);
    if (code == greater || code == greater_equal)
        return apply(code == greater ? less : less_equal, kind, b, a);
    if (code == integer_pow)
        return integer_power(kind, a, static_cast<Index>(graph[b].value));
    bool const is_fused = !rules_.target || rules_.target->has_fma;
    if (!is_fused && (code == mul_add || code == mul_subtract))
        return apply(code == mul_add ? add : subtract, kind, apply(multiply, kind, a, b), c);
    if (!is_fused && code == subtract_mul)
        return apply(subtract, kind, a, apply(multiply, kind, b, c));
    if ((code == add || code == multiply || code == mul_add || code == mul_subtract) && a > b)
        return apply(code, kind, b, a, c);
    return -1;
}

int Builder::simplified(Opcode code, Kind kind, int a, int b, int c) {
    using enum Opcode;
    auto const adds_nothing = [&](int node) {
        return is_dropped(node) || (is(node, 0) && std::signbit(graph[node].value));
    };
    switch (code) {
    case negate:
        return graph[a].code == negate ? graph[a].operands[0] : -1;
    case add:
        return adds_nothing(a) ? b : adds_nothing(b) ? a : -1;
    case subtract:
        if (is_dropped(b) || (is(b, 0) && !std::signbit(graph[b].value)))
            return a;
        return adds_nothing(a) ? apply(negate, kind, b) : -1;
    case multiply:
        return is(a, 1) || is_dropped(b) ? b : is(b, 1) || is_dropped(a) ? a : -1;
    case divide: // The reciprocal of a power of two is exact.
        if (int exponent = 0; kind != Kind::integer && graph[b].code == Opcode::literal &&
                              std::abs(std::frexp(graph[b].value, &exponent)) == 0.5 && std::abs(exponent) < 100)
            return apply(multiply, kind, a, this->literal(kind, 1 / graph[b].value));
        return is_dropped(a) ? a : -1;
    case mul_add:
    case mul_subtract:
        if (is(a, 1) || is(b, 1) || is_dropped(a) || is_dropped(b) || is_dropped(c))
            return apply(code == mul_add ? add : subtract, kind, apply(multiply, kind, a, b), c);
        return -1;
    case subtract_mul:
        if (is(b, 1) || is(c, 1) || is_dropped(a) || is_dropped(b) || is_dropped(c))
            return apply(subtract, kind, a, apply(multiply, kind, b, c));
        return -1;
    case integer_pow:
        return is(b, 1) ? a : is(b, 0) ? this->literal(kind, 1) : -1;
    case logical_and:
        return is(a, 1) || is(b, 0) ? b : is(b, 1) || is(a, 0) ? a : -1;
    case logical_or:
        return is(a, 0) || is(b, 1) ? b : is(b, 0) || is(a, 1) ? a : -1;
    case select:
        return is(a, 1) || b == c ? b : is(a, 0) ? c : -1;
    default:
        return -1;
    }
}

/// Makes the same multiplications as `pow` does for packs.
int Builder::integer_power(Kind kind, int base, Index exponent) {
    int result = literal(kind, 1);
    for (Index bits = greater(exponent, -exponent); bits != 0; bits /= 2) {
        if (bits % 2 != 0)
            result = apply(Opcode::multiply, kind, result, base);
        base = apply(Opcode::multiply, kind, base, base);
    }
    return exponent < 0 ? apply(Opcode::divide, kind, literal(kind, 1), result) : result;
}

/// Returns the interpreter's register for an operation on constants. A float's operation is the double's, rounded
/// again.
double Builder::evaluate(Node const& node) const {
    HeldTraps const result_may_go_unused;
    double x[3]{};
    for (int i = 0; int const operand : node.inputs())
        x[i++] = graph[operand].kind == Kind::integer ? bit_cast<double>(graph[operand].bits) : graph[operand].value;

    // The interpreter fuses only if this file was compiled to, and in double, which would round a float twice.
    auto const fused = [&](double a, double b, double c) {
        return is_float(node.kind) ? std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c))
                                   : std::fma(a, b, c);
    };
    if (node.code == Opcode::mul_add || node.code == Opcode::fma || node.code == Opcode::mul_subtract)
        return fused(x[0], x[1], node.code == Opcode::mul_subtract ? -x[2] : x[2]);
    if (node.code == Opcode::subtract_mul)
        return fused(-x[1], x[2], x[0]);
    double result = 0;
    operate<1>(node.code, node.kind, graph[node.operands[0]].kind, {&result, {x, x + 1, x + 2}, 1});
    return result;
}

} // namespace suri::detail::ir
