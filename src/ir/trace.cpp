// Records what symbols do in the graph that the calling thread is tracing.
#include <suri/ir/graph.hpp>

namespace suri::detail::ir {
namespace {

thread_local Graph* being_traced = nullptr;

} // namespace

Graph trace(void (*call)()) {
    Graph graph;
    being_traced = &graph;
    call();
    being_traced = nullptr;
    return graph;
}

void redirect_rates(Graph& graph, StageState const& stage) {
    for (auto& output : graph.outputs)
        if (int const slot = argument_at(stage, output.slot).rate_slot; slot >= 0)
            output = {slot, output.node, false};
}

NodeId trace_operation(Opcode opcode, Kind kind, NodeId a, NodeId b, NodeId c) noexcept {
    return being_traced->add({opcode, kind, {a, b, c}});
}

NodeId trace_literal(Kind kind, double value) noexcept {
    return being_traced->literal(kind, value);
}

NodeId trace_integer(Index value) noexcept {
    return being_traced->integer(value);
}

NodeId trace_leaf(Opcode opcode, Kind kind, int slot, int x, int y, int z) noexcept {
    return being_traced->add({.opcode = opcode, .kind = kind, .slot = slot, .offset = {x, y, z}});
}

int traced_slot(NodeId literal) noexcept {
    return static_cast<int>((*being_traced)[literal].value);
}

void trace_metrics(int const* keys, int count) noexcept {
    being_traced->metrics.assign(keys, keys + count);
}

void trace_write(int slot, bool is_rate, NodeId value) noexcept {
    being_traced->outputs.push_back({slot, value, is_rate});
}

} // namespace suri::detail::ir
