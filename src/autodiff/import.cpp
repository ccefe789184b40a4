// Rebuilds a traced graph as expressions, and rewrites harmonic means so that their derivatives stay finite.
#include "import.hpp"

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// If `sum` is 1/a + 1/b, returns its reciprocal in a form that passes through no infinity where a or b is zero.
NodeId without_reciprocals(Expressions& expressions, NodeId sum) {
    auto const is_reciprocal = [&](NodeId node) {
        return expressions[node].opcode == Opcode::divide && expressions.graph().is(expressions[node].operands[0], 1);
    };
    if (expressions[sum].opcode != Opcode::add || !std::ranges::all_of(expressions[sum].inputs(), is_reciprocal))
        return NodeId::none;
    Expression const a{&expressions, expressions[expressions[sum].operands[0]].operands[1]};
    Expression const b{&expressions, expressions[expressions[sum].operands[1]].operands[1]};
    auto const is_b_less = less(abs(b), abs(a));
    auto const small = select(is_b_less, b, a);
    auto const large = select(is_b_less, a, b);
    auto const value = small / (1 + small / large);
    return select(large == 0, 0, value).node;
}

NodeId import_operation(Expressions& expressions, Opcode opcode, Kind kind, NodeId a, NodeId b, NodeId c) {
    if (kind == Kind::invariant)
        return expressions.apply_invariant(opcode, a, b, c);
    if (opcode == Opcode::divide && kind == Kind::real) { // This may be a harmonic mean.
        NodeId sum = b;
        NodeId factor = expressions.number(1);
        if (auto const node = expressions[b]; node.opcode == Opcode::multiply) {
            bool const leads = expressions[node.operands[0]].opcode == Opcode::literal;
            factor = node.operands[leads ? 0 : 1];
            sum = node.operands[leads ? 1 : 0];
        }
        if (NodeId const mean =
                expressions[factor].opcode == Opcode::literal ? without_reciprocals(expressions, sum) : NodeId::none;
            mean != NodeId::none)
            return expressions.apply(Opcode::multiply, expressions.apply(Opcode::divide, a, factor), mean);
    }
    NodeId const result = expressions.apply(opcode, a, b, c);
    return kind == Kind::real && expressions[result].kind == Kind::condition
               ? expressions.apply(Opcode::select, result, expressions.number(1), Expressions::zero)
               : result;
}

} // namespace

std::vector<NodeId> import_graph(Expressions& expressions, StageState const& stage, Graph const& graph,
                                 std::function<NodeId(Node const&)> const& leaf, bool is_frozen) {
    bool const has_narrow_numbers =
        stage.in_float && std::ranges::none_of(stage.arguments, [](Argument const& argument) {
            return argument.role == Role::time || argument.role == Role::index || argument.role == Role::step_number;
        });
    auto const import_node = [&](Node const& node) {
        auto const kind = node.kind == Kind::invariant && has_narrow_numbers ? Kind::real : node.kind;
        auto const [a, b, c] = node.operands;
        if (node.opcode == Opcode::convert)
            return expressions.convert(kind, a);
        if (!node.is_leaf())
            return import_operation(expressions, node.opcode, kind, a, b, c);
        if (node.opcode == Opcode::literal)
            return kind == Kind::integer ? expressions.integer(node.bits) : expressions.literal(kind, node.value);
        if (node.opcode == Opcode::step_number)
            return expressions.coordinate_leaf(node);
        if (node.opcode == Opcode::inverse_spacing)
            return expressions.number(stage.grid->geometry[node.slot].inverse_spacing(node.offset[0]));
        if (node.opcode == Opcode::position || node.opcode == Opcode::index ||
            argument_at(stage, node.slot).role == Role::field)
            return leaf(node);
        auto const& argument = argument_at(stage, node.slot);
        return argument.scalar
                   ? expressions.convert(kind, expressions.read({.of = quantity_of(argument), .is_frozen = is_frozen}))
                   : expressions.number(argument.number);
    };
    auto const made = graph.translate(graph.needed(), import_node);
    std::vector<NodeId> values;
    for (auto const& output : graph.outputs)
        values.push_back(expressions.convert(Kind::real, made[output.node]));
    return values;
}

NodeId import_wall(Expressions& expressions, Shared<FieldState> const& field, StageState const& formula) {
    return import_graph(expressions, formula, ir::trace(formula.trace), [&](Node const& node) {
        if (node.opcode != Opcode::read)
            return expressions.coordinate_leaf(node);
        auto const& other = argument_at(formula, node.slot).field;
        return expressions.read({.of = {other ? other : field}, .as_itself = !other}, node.offset, node.kind);
    })[0];
}

} // namespace suri::detail::autodiff
