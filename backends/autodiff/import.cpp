#include "import.hpp"

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// 1 / (1/a + 1/b) in a form that passes through no infinity where a or b is zero; or -1 if `sum` is not such.
int without_reciprocals(Algebra& algebra, int sum) {
    auto const is_reciprocal = [&](int node) {
        return algebra[node].code == Code::divide && algebra.is(algebra[node].operands[0], 1);
    };
    if (algebra[sum].code != Code::add || !std::ranges::all_of(algebra[sum].inputs(), is_reciprocal))
        return -1;
    int const a = algebra[algebra[sum].operands[0]].operands[1];
    int const b = algebra[algebra[sum].operands[1]].operands[1];
    int const is_b_less = algebra.apply(Code::less, algebra.apply(Code::abs, b), algebra.apply(Code::abs, a));
    int const small = algebra.apply(Code::select, is_b_less, b, a);
    int const large = algebra.apply(Code::select, is_b_less, a, b);
    int const value = algebra.apply(
        Code::divide, small, algebra.apply(Code::add, algebra.number(1), algebra.apply(Code::divide, small, large)));
    return algebra.apply(Code::select, algebra.apply(Code::equal, large, Algebra::zero), Algebra::zero, value);
}

int import_operation(Algebra& algebra, Code code, Kind kind, int a, int b, int c) {
    if (kind == Kind::uniform)
        return algebra.apply_uniform(code, a, b, c);
    if (code == Code::divide && kind == Kind::real) { // a harmonic mean?
        int sum = b;
        int factor = algebra.number(1);
        if (auto const node = algebra[b]; node.code == Code::multiply) {
            bool const leads = algebra[node.operands[0]].code == Code::literal;
            factor = node.operands[leads ? 0 : 1];
            sum = node.operands[leads ? 1 : 0];
        }
        if (int const mean = algebra[factor].code == Code::literal ? without_reciprocals(algebra, sum) : -1; mean >= 0)
            return algebra.apply(Code::multiply, algebra.apply(Code::divide, a, factor), mean);
    }
    int const result = algebra.apply(code, a, b, c);
    return kind == Kind::real && algebra[result].kind == Kind::condition
               ? algebra.apply(Code::select, result, algebra.number(1), Algebra::zero)
               : result;
}

} // namespace

std::vector<int> import_graph(Algebra& algebra, StageState const& stage, Graph const& graph,
                              std::function<int(Node const&)> const& leaf, bool is_frozen) {
    bool const has_narrow_numbers =
        stage.in_float && std::ranges::none_of(stage.arguments, [](Argument const& argument) {
            return argument.role == Role::time || argument.role == Role::index || argument.role == Role::step_number;
        });
    Table<int> made(graph.size());
    auto const of = [&](int node) { return node < 0 ? node : made[node]; };
    auto const import_node = [&](Node const& node) {
        auto const kind = node.kind == Kind::uniform && has_narrow_numbers ? Kind::real : node.kind;
        if (node.code == Code::convert)
            return algebra.convert(kind, of(node.operands[0]));
        if (node.code < Code::convert)
            return import_operation(algebra, node.code, kind, of(node.operands[0]), of(node.operands[1]),
                                    of(node.operands[2]));
        if (node.code == Code::literal)
            return kind == Kind::whole ? algebra.integer(node.bits) : algebra.literal(kind, node.value);
        if (node.code == Code::step_number)
            return algebra.place(node);
        if (node.code == Code::inverse_spacing) {
            double const inverse =
                static_cast<double>(stage.grid->axes[node.slot].cells) / stage.grid->axes[node.slot].length;
            return algebra.number(node.offset[0] == 1 ? inverse : inverse * inverse);
        }
        if (node.code == Code::position || node.code == Code::index ||
            argument_at(stage, node.slot).role == Role::field)
            return leaf(node);
        auto const& argument = argument_at(stage, node.slot);
        return argument.scalar
                   ? algebra.convert(kind, algebra.read({.of = quantity_of(argument), .is_frozen = is_frozen}))
                   : algebra.number(argument.number);
    };
    auto const uses = graph.uses();
    for (int node = 0; node < graph.size(); ++node)
        if (uses[node] > 0)
            made[node] = import_node(graph[node]);
    std::vector<int> values;
    for (auto const& output : graph.outputs)
        values.push_back(algebra.convert(Kind::real, made[output.node]));
    return values;
}

int import_wall(Algebra& algebra, Shared<FieldState> const& field, StageState const& formula) {
    return import_graph(algebra, formula, symbolic::trace(formula.trace), [&](Node const& node) {
        if (node.code != Code::read)
            return algebra.place(node);
        auto const& other = argument_at(formula, node.slot).field;
        return algebra.read({.of = {other ? other : field}, .as_itself = !other}, node.offset, node.kind);
    })[0];
}

} // namespace suri::detail::autodiff
