// The rules by which the builder lowers, simplifies and folds an operation.
#include <suri/core/float_mode.hpp>
#include <suri/ir/builder.hpp>
#include <suri/ir/interpreter.hpp>

#include <cmath>

namespace suri::detail::ir {

NodeId Builder::apply(Opcode opcode, Kind kind, NodeId a, NodeId b, NodeId c) {
    if (NodeId const other = settings_.arithmetic ? lowered(opcode, kind, a, b, c) : NodeId::none;
        other != NodeId::none)
        return other;
    Node node{.opcode = opcode, .kind = kind, .operands = {a, b, c}, .known = Known::when_generated};
    for (NodeId const operand : node.inputs())
        node.known = greater(node.known, graph[operand].known);

    // The C library that will run the code may round in another way than this process's.
    bool const can_evaluate = !settings_.arithmetic || info_of(opcode).group != OperationClass::library;
    if (node.known == Known::when_generated && can_evaluate)
        return kind == Kind::integer ? graph.integer(bit_cast<Index>(evaluate(node))) : literal(kind, evaluate(node));
    if (NodeId const other = simplified(opcode, kind, a, b, c); other != NodeId::none)
        return other;
    if (node.known == Known::when_called && can_evaluate && (kind == Kind::real || kind == Kind::invariant))
        node.value = rounded(kind, evaluate(node));
    else
        node.known = greater(node.known, Known::for_all_points);
    return graph.add(node);
}

/// Gives one form to what can be written in several, and spells out what the processor has no instruction for.
NodeId Builder::lowered(Opcode opcode, Kind kind, NodeId a, NodeId b, NodeId c) {
    using enum Opcode;
    if (opcode == add_mul)
        return apply(mul_add, kind, b, c, a);
    if (opcode == greater || opcode == greater_equal)
        return apply(opcode == greater ? less : less_equal, kind, b, a);
    if (opcode == integer_pow)
        return integer_power(kind, a, static_cast<Index>(graph[b].value));
    bool const is_fused = !settings_.arithmetic || settings_.arithmetic->has_fma;
    if (!is_fused && (opcode == mul_add || opcode == mul_subtract))
        return apply(opcode == mul_add ? add : subtract, kind, apply(multiply, kind, a, b), c);
    if (!is_fused && opcode == subtract_mul)
        return apply(subtract, kind, a, apply(multiply, kind, b, c));
    if ((opcode == add || opcode == multiply || opcode == mul_add || opcode == mul_subtract) && a > b)
        return apply(opcode, kind, b, a, c);
    return NodeId::none;
}

NodeId Builder::simplified(Opcode opcode, Kind kind, NodeId a, NodeId b, NodeId c) {
    using enum Opcode;
    auto const adds_nothing = [&](NodeId node) {
        return is_dropped(node) || (is(node, 0) && std::signbit(graph[node].value));
    };
    switch (opcode) {
    case negate:
        return graph[a].opcode == negate ? graph[a].operands[0] : NodeId::none;
    case add:
        return adds_nothing(a) ? b : adds_nothing(b) ? a : NodeId::none;
    case subtract:
        if (is_dropped(b) || (is(b, 0) && !std::signbit(graph[b].value)))
            return a;
        return adds_nothing(a) ? apply(negate, kind, b) : NodeId::none;
    case multiply:
        return is(a, 1) || is_dropped(b) ? b : is(b, 1) || is_dropped(a) ? a : NodeId::none;
    case divide: // The reciprocal of a power of two is exact.
        if (int exponent = 0; kind != Kind::integer && graph[b].opcode == Opcode::literal &&
                              std::abs(std::frexp(graph[b].value, &exponent)) == 0.5 && std::abs(exponent) < 100)
            return apply(multiply, kind, a, this->literal(kind, 1 / graph[b].value));
        return is_dropped(a) ? a : NodeId::none;
    case mul_add:
    case mul_subtract:
        if (is(a, 1) || is(b, 1) || is_dropped(a) || is_dropped(b) || is_dropped(c))
            return apply(opcode == mul_add ? add : subtract, kind, apply(multiply, kind, a, b), c);
        return NodeId::none;
    case add_mul:
    case subtract_mul:
        if (is(b, 1) || is(c, 1) || is_dropped(a) || is_dropped(b) || is_dropped(c))
            return apply(opcode == add_mul ? add : subtract, kind, a, apply(multiply, kind, b, c));
        return NodeId::none;
    case integer_pow:
        return is(b, 1) ? a : is(b, 0) ? this->literal(kind, 1) : NodeId::none;
    case logical_and:
        return is(a, 1) || is(b, 0) ? b : is(b, 1) || is(a, 0) ? a : NodeId::none;
    case logical_or:
        return is(a, 0) || is(b, 1) ? b : is(b, 0) || is(a, 1) ? a : NodeId::none;
    case select:
        return is(a, 1) || b == c ? b : is(a, 0) ? c : NodeId::none;
    default:
        return NodeId::none;
    }
}

/// Makes the same multiplications as `pow` does for packs.
NodeId Builder::integer_power(Kind kind, NodeId base, Index exponent) {
    NodeId result = literal(kind, 1);
    for (Index bits = greater(exponent, -exponent); bits != 0; bits /= 2) {
        if (bits % 2 != 0)
            result = apply(Opcode::multiply, kind, result, base);
        base = apply(Opcode::multiply, kind, base, base);
    }
    return exponent < 0 ? apply(Opcode::divide, kind, literal(kind, 1), result) : result;
}

/// Returns the interpreter's register for an operation on constants. An operation on floats is done in double, and the
/// caller rounds its result.
double Builder::evaluate(Node const& node) const {
    HeldTraps const result_may_go_unused;
    double x[3]{};
    for (int i = 0; NodeId const operand : node.inputs())
        x[i++] = graph[operand].kind == Kind::integer ? bit_cast<double>(graph[operand].bits) : graph[operand].value;

    // The interpreter fuses only if this file was compiled to, and in double, which would round a float twice.
    auto const fused = [&](double a, double b, double c) {
        return is_float(node.kind) ? std::fma(static_cast<float>(a), static_cast<float>(b), static_cast<float>(c))
                                   : std::fma(a, b, c);
    };
    if (node.opcode == Opcode::mul_add || node.opcode == Opcode::fma || node.opcode == Opcode::mul_subtract)
        return fused(x[0], x[1], node.opcode == Opcode::mul_subtract ? -x[2] : x[2]);
    if (node.opcode == Opcode::add_mul || node.opcode == Opcode::subtract_mul)
        return fused(node.opcode == Opcode::subtract_mul ? -x[1] : x[1], x[2], x[0]);
    double result = 0;
    operate<1>(node.opcode, node.kind, graph[node.operands[0]].kind, {&result, {x, x + 1, x + 2}, 1});
    return result;
}

} // namespace suri::detail::ir
