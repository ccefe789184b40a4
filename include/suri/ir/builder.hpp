// Adds operations to a graph, folds constants, and leaves out the operations whose result is already there. The code
// generator and gradients both build their graphs with it.
#pragma once

#include <suri/ir/graph.hpp>

#include <optional>

namespace suri::detail::ir {

class Builder {
public:
    struct Rules {
        /// With a target, the graph is lowered to what that target computes, and keeps the bits of compiled-in code.
        /// Without one, operations keep their form, and all constants are folded in double.
        std::optional<Arithmetic> target{};
        /// This takes 0 * x for 0 and x + 0 for x, which can change the sign of a zero, and lose a NaN or an infinity.
        bool drops_zero_terms = false;
    };

    explicit Builder(Rules const& rules) : rules_(rules) {}

    int apply(Opcode code, Kind kind, int a, int b = -1, int c = -1);
    int literal(Kind kind, double value) { return graph.literal(kind, rounded(kind, value)); }
    /// Returns the value in the precision that the target gives this kind of number.
    double rounded(Kind kind, double value) const { return is_float(kind) ? static_cast<float>(value) : value; }

    Graph graph;

private:
    bool is_float(Kind kind) const { return rules_.target && rules_.target->is_float(kind); }
    bool is(int node, double value) const { return graph.is(node, value); }
    bool is_dropped(int node) const { return rules_.drops_zero_terms && is(node, 0); }

    // These return -1 if they have nothing better than the operation itself.
    int lowered(Opcode code, Kind kind, int a, int b, int c);
    int simplified(Opcode code, Kind kind, int a, int b, int c);

    int integer_power(Kind kind, int base, Index exponent);
    double evaluate(Node const& node) const;

    Rules rules_;
};

} // namespace suri::detail::ir
