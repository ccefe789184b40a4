// Adds operations to a graph. It folds constants, and leaves out any operation whose result is already there. The code
// generator and gradients both rebuild a traced graph with it.
#pragma once

#include <suri/ir/graph.hpp>

#include <optional>

namespace suri::detail::ir {

class Builder {
public:
    struct Settings {
        /// If this is given, the graph is lowered to what that arithmetic computes, and keeps the bits of compiled-in
        /// code. Otherwise operations keep their form, and all constants are folded in double.
        std::optional<Arithmetic> arithmetic{};
        /// This takes 0 * x for 0 and x + 0 for x, which can change the sign of a zero, and lose a NaN or an infinity.
        bool drops_zero_terms = false;
    };

    explicit Builder(Settings const& settings) : settings_(settings) {}

    NodeId apply(Opcode opcode, Kind kind, NodeId a, NodeId b = NodeId::none, NodeId c = NodeId::none);
    NodeId literal(Kind kind, double value) { return graph.literal(kind, rounded(kind, value)); }
    /// Returns the value in the precision that the arithmetic gives this kind of number.
    double rounded(Kind kind, double value) const { return is_float(kind) ? static_cast<float>(value) : value; }

    Graph graph;

private:
    bool is_float(Kind kind) const { return settings_.arithmetic && ir::is_float(*settings_.arithmetic, kind); }
    bool is(NodeId node, double value) const { return graph.is(node, value); }
    bool is_dropped(NodeId node) const { return settings_.drops_zero_terms && is(node, 0); }

    // These return `NodeId::none` if they have nothing better than the operation itself.
    NodeId lowered(Opcode opcode, Kind kind, NodeId a, NodeId b, NodeId c);
    NodeId simplified(Opcode opcode, Kind kind, NodeId a, NodeId b, NodeId c);

    NodeId integer_power(Kind kind, NodeId base, Index exponent);
    double evaluate(Node const& node) const;

    Settings settings_;
};

} // namespace suri::detail::ir
