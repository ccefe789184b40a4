#include "import.hpp"

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// 1 / (1/a + 1/b) in a form that passes through no infinity where a or b is zero; or -1 if `sum` is not such.
int without_reciprocals(Expressions& expressions, int sum) {
    auto const is_reciprocal = [&](int node) {
        return expressions[node].code == Opcode::divide && expressions.is(expressions[node].operands[0], 1);
    };
    if (expressions[sum].code != Opcode::add || !std::ranges::all_of(expressions[sum].inputs(), is_reciprocal))
        return -1;
    int const a = expressions[expressions[sum].operands[0]].operands[1];
    int const b = expressions[expressions[sum].operands[1]].operands[1];
    int const is_b_less =
        expressions.apply(Opcode::less, expressions.apply(Opcode::abs, b), expressions.apply(Opcode::abs, a));
    int const small = expressions.apply(Opcode::select, is_b_less, b, a);
    int const large = expressions.apply(Opcode::select, is_b_less, a, b);
    int const value = expressions.apply(
        Opcode::divide, small,
        expressions.apply(Opcode::add, expressions.number(1), expressions.apply(Opcode::divide, small, large)));
    return expressions.apply(Opcode::select, expressions.apply(Opcode::equal, large, Expressions::zero),
                             Expressions::zero, value);
}

int import_operation(Expressions& expressions, Opcode code, Kind kind, int a, int b, int c) {
    if (kind == Kind::invariant)
        return expressions.apply_invariant(code, a, b, c);
    if (code == Opcode::divide && kind == Kind::real) { // a harmonic mean?
        int sum = b;
        int factor = expressions.number(1);
        if (auto const node = expressions[b]; node.code == Opcode::multiply) {
            bool const leads = expressions[node.operands[0]].code == Opcode::literal;
            factor = node.operands[leads ? 0 : 1];
            sum = node.operands[leads ? 1 : 0];
        }
        if (int const mean = expressions[factor].code == Opcode::literal ? without_reciprocals(expressions, sum) : -1;
            mean >= 0)
            return expressions.apply(Opcode::multiply, expressions.apply(Opcode::divide, a, factor), mean);
    }
    int const result = expressions.apply(code, a, b, c);
    return kind == Kind::real && expressions[result].kind == Kind::condition
               ? expressions.apply(Opcode::select, result, expressions.number(1), Expressions::zero)
               : result;
}

} // namespace

std::vector<int> import_graph(Expressions& expressions, StageState const& stage, Graph const& graph,
                              std::function<int(Node const&)> const& leaf, bool is_frozen) {
    bool const has_narrow_numbers =
        stage.in_float && std::ranges::none_of(stage.arguments, [](Argument const& argument) {
            return argument.role == Role::time || argument.role == Role::index || argument.role == Role::step_number;
        });
    Table<int> made(graph.size());
    auto const of = [&](int node) { return node < 0 ? node : made[node]; };
    auto const import_node = [&](Node const& node) {
        auto const kind = node.kind == Kind::invariant && has_narrow_numbers ? Kind::real : node.kind;
        if (node.code == Opcode::convert)
            return expressions.convert(kind, of(node.operands[0]));
        if (!node.inputs().empty())
            return import_operation(expressions, node.code, kind, of(node.operands[0]), of(node.operands[1]),
                                    of(node.operands[2]));
        if (node.code == Opcode::literal)
            return kind == Kind::integer ? expressions.integer(node.bits) : expressions.literal(kind, node.value);
        if (node.code == Opcode::step_number)
            return expressions.place(node);
        if (node.code == Opcode::inverse_spacing)
            return expressions.number(stage.grid->geometry[node.slot].inverse_spacing(node.offset[0]));
        if (node.code == Opcode::position || node.code == Opcode::index ||
            argument_at(stage, node.slot).role == Role::field)
            return leaf(node);
        auto const& argument = argument_at(stage, node.slot);
        return argument.scalar
                   ? expressions.convert(kind, expressions.read({.of = quantity_of(argument), .is_frozen = is_frozen}))
                   : expressions.number(argument.number);
    };
    auto const uses = graph.uses();
    for (int node = 0; node < graph.size(); ++node)
        if (uses[node] > 0)
            made[node] = import_node(graph[node]);
    std::vector<int> values;
    for (auto const& output : graph.outputs)
        values.push_back(expressions.convert(Kind::real, made[output.node]));
    return values;
}

int import_wall(Expressions& expressions, Shared<FieldState> const& field, StageState const& formula) {
    return import_graph(expressions, formula, ir::trace(formula.trace), [&](Node const& node) {
        if (node.code != Opcode::read)
            return expressions.place(node);
        auto const& other = argument_at(formula, node.slot).field;
        return expressions.read({.of = {other ? other : field}, .as_itself = !other}, node.offset, node.kind);
    })[0];
}

} // namespace suri::detail::autodiff
