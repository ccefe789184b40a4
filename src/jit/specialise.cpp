#include "builder.hpp"

#include <suri/core/float_mode.hpp>

#include <cmath>

namespace suri::detail::jit {

int Builder::apply(Code code, Kind kind, int a, int b, int c) {
    if (int const other = normalised(code, kind, a, b, c); other >= 0)
        return other;
    Node node{.code = code, .kind = kind, .operands = {a, b, c}, .known = Known::when_generated};
    for (int const operand : node.inputs())
        node.known = greater(node.known, graph[operand].known);
    bool const is_number = kind == Kind::real || kind == Kind::uniform;
    if (node.known == Known::when_generated && evaluate(node))
        return literal(kind, node.value);
    if (int const other = simplified(code, kind, a, b, c); other >= 0)
        return other;
    if (node.known != Known::when_called || !is_number || !evaluate(node))
        node.known = greater(node.known, Known::for_all_points);
    return graph.add(node);
}

/// One form for what can be written in several.
int Builder::normalised(Code code, Kind kind, int a, int b, int c) {
    using enum Code;
    if (code == add_mul)
        return apply(mul_add, kind, b, c, a);
    if (code == greater || code == greater_equal)
        return apply(code == greater ? less : less_equal, kind, b, a);
    if (code == whole_pow)
        return whole_power(kind, a, static_cast<Index>(graph[b].value));
    if (!arithmetic_.has_fma && (code == mul_add || code == mul_subtract))
        return apply(code == mul_add ? add : subtract, kind, apply(multiply, kind, a, b), c);
    if (!arithmetic_.has_fma && code == subtract_mul)
        return apply(subtract, kind, a, apply(multiply, kind, b, c));
    if ((code == add || code == multiply || code == mul_add || code == mul_subtract) && a > b)
        return apply(code, kind, b, a, c);
    return -1;
}

int Builder::simplified(Code code, Kind kind, int a, int b, int c) {
    using enum Code;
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
    case divide:
        if (int exponent = 0; kind != Kind::whole && graph[b].code == Code::literal &&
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
    default:
        return graph.decided(code, a, b, c);
    }
}

/// The multiplications of `pow` for packs.
int Builder::whole_power(Kind kind, int base, Index exponent) {
    int result = literal(kind, 1);
    for (Index bits = greater(exponent, -exponent); bits != 0; bits /= 2) {
        if (bits % 2 != 0)
            result = apply(Code::multiply, kind, result, base);
        base = apply(Code::multiply, kind, base, base);
    }
    return exponent < 0 ? apply(Code::divide, kind, literal(kind, 1), result) : result;
}

/// Only what every processor rounds alike. A float's operation is the double's, rounded again.
bool Builder::evaluate(Node& node) const {
    HeldTraps const result_may_go_unused;
    double x[3]{};
    for (int i = 0; int const operand : node.inputs()) {
        x[i++] = graph[operand].value;
        if (graph[operand].kind == Kind::whole && std::abs(graph[operand].value) > 0x1p24)
            return false;
    }
    auto const [a, b, c] = x;
    auto const set = [&](double value) {
        node.value = rounded(node.kind, value);
        return true;
    };
    auto const fused = [&](double p, double q, double r) {
        return set(is_float(node.kind) ? std::fma(static_cast<float>(p), static_cast<float>(q), static_cast<float>(r))
                                       : std::fma(p, q, r));
    };
    // clang-format off
    switch (node.code) {
    case Code::convert:      return set(a);
    case Code::negate:       return set(-a);
    case Code::add:          return set(a + b);
    case Code::subtract:     return set(a - b);
    case Code::multiply:     return set(a * b);
    case Code::divide:       return node.kind != Kind::whole && set(a / b);
    case Code::mul_add:      return fused(a, b, c);
    case Code::mul_subtract: return fused(a, b, -c);
    case Code::subtract_mul: return fused(-b, c, a);
    case Code::min:          return set(b < a ? b : a);
    case Code::max:          return set(a < b ? b : a);
    case Code::abs:          return set(std::abs(a));
    case Code::sqrt:         return set(std::sqrt(a));
    case Code::less:         return set(a < b ? 1 : 0);
    case Code::less_equal:   return set(a <= b ? 1 : 0);
    case Code::equal:        return set(a == b ? 1 : 0);
    case Code::not_equal:    return set(a != b ? 1 : 0);
    case Code::logical_not:  return set(a == 0 ? 1 : 0);
    case Code::bit_and:      return set(static_cast<double>(static_cast<Index>(a) & static_cast<Index>(b)));
    case Code::bit_or:       return set(static_cast<double>(static_cast<Index>(a) | static_cast<Index>(b)));
    default:                 return false;
    }
    // clang-format on
}

namespace {

int specialise_leaf(Builder& to, Node node, StageState const& stage) {
    if (node.code == Code::literal)
        return node.kind == Kind::whole ? to.graph.integer(node.bits) : to.literal(node.kind, node.value);
    if (node.code == Code::inverse_spacing) {
        auto const& axis = stage.grid->axes[node.slot];
        double const inverse = static_cast<double>(axis.cells) / axis.length;
        return to.literal(node.kind, to.rounded(Kind::real, node.offset[0] == 1 ? inverse : inverse * inverse));
    }
    if (node.code == Code::step_number)
        node.known = Known::for_all_points;
    if (node.code == Code::number) {
        auto const& argument = argument_at(stage, node.slot);
        if (argument.is_fixed)
            return to.literal(node.kind, argument.number);
        node.known = argument.role == Role::number ? Known::when_called : Known::for_all_points;
        node.value = to.rounded(node.kind, argument.number);
    }
    return to.graph.add(node);
}

} // namespace

Graph specialise(Graph const& traced, StageState const& stage, Arithmetic const& arithmetic, Options const& options) {
    Builder to(arithmetic, options.drop_zero_terms);
    Table<int> made(traced.size());
    auto const of = [&](int node) { return node < 0 ? node : made[node]; };
    auto const uses = traced.uses();
    for (int number = 0; number < traced.size(); ++number)
        if (auto const& node = traced[number]; uses[number] > 0)
            made[number] = node.inputs().empty() ? specialise_leaf(to, node, stage)
                                                 : to.apply(node.code, node.kind, of(node.operands[0]),
                                                            of(node.operands[1]), of(node.operands[2]));
    for (auto const& [slot, node, is_rate] : traced.outputs)
        to.graph.outputs.push_back({slot, made[node], is_rate});
    return options.reassociate ? reassociate(to.graph, arithmetic) : std::move(to.graph);
}

} // namespace suri::detail::jit
