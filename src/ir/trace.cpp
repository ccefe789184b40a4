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

int trace_operation(Opcode code, Kind kind, int a, int b, int c) noexcept {
    return being_traced->add({code, kind, {a, b, c}});
}

int trace_literal(Kind kind, double value) noexcept {
    return being_traced->literal(kind, value);
}

int trace_integer(Index value) noexcept {
    return being_traced->integer(value);
}

int trace_leaf(Opcode code, Kind kind, int slot, int x, int y, int z) noexcept {
    return being_traced->add({.code = code, .kind = kind, .slot = slot, .offset = {x, y, z}});
}

int traced_slot(int literal) noexcept {
    return static_cast<int>((*being_traced)[literal].value);
}

void trace_write(int slot, bool is_rate, int value) noexcept {
    being_traced->outputs.push_back({slot, value, is_rate});
}

} // namespace suri::detail::ir
