// The code generator's first step, which puts a stage's numbers and spacings into its traced graph.
#include <suri/ir/builder.hpp>
#include <suri/jit/generate.hpp>

namespace suri::detail::jit {
namespace {

NodeId specialise_leaf(Builder& to, Node node, StageState const& stage) {
    if (node.opcode == Opcode::literal)
        return node.kind == Kind::integer ? to.graph.integer(node.bits) : to.literal(node.kind, node.value);
    if (node.opcode == Opcode::inverse_spacing)
        return to.literal(node.kind,
                          to.rounded(Kind::real, stage.grid->geometry[node.slot].inverse_spacing(node.offset[0])));
    if (node.opcode == Opcode::step_number)
        node.known = Known::for_all_points;
    if (node.opcode == Opcode::number) {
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
    auto const made = traced.translate(traced.needed(), [&](Node const& node) {
        auto const [a, b, c] = node.operands;
        return node.is_leaf() ? specialise_leaf(to, node, stage) : to.apply(node.opcode, node.kind, a, b, c);
    });
    for (auto const& [slot, node, is_rate] : traced.outputs)
        to.graph.outputs.push_back({slot, made[node], is_rate});
    return options.reassociate ? reassociate(to.graph, arithmetic) : std::move(to.graph);
}

} // namespace suri::detail::jit
