#include <suri/ir/builder.hpp>
#include <suri/jit/generate.hpp>

namespace suri::detail::jit {
namespace {

int specialise_leaf(Builder& to, Node node, StageState const& stage) {
    if (node.code == Opcode::literal)
        return node.kind == Kind::integer ? to.graph.integer(node.bits) : to.literal(node.kind, node.value);
    if (node.code == Opcode::inverse_spacing)
        return to.literal(node.kind,
                          to.rounded(Kind::real, stage.grid->geometry[node.slot].inverse_spacing(node.offset[0])));
    if (node.code == Opcode::step_number)
        node.known = Known::for_all_points;
    if (node.code == Opcode::number) {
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
    Builder to({arithmetic, options.drop_zero_terms});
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
