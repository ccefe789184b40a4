#pragma once

#include <suri/jit/generate.hpp>

namespace suri::detail::jit {

/// Adds operations to a graph, and leaves out those whose result it can tell. Unless it drops zero terms, that changes
/// no number.
class Builder {
public:
    Builder(Arithmetic const& arithmetic, bool drops_zero_terms)
        : arithmetic_(arithmetic), drops_zero_terms_(drops_zero_terms) {}

    int apply(Code code, Kind kind, int a, int b = -1, int c = -1);
    int literal(Kind kind, double value) { return graph.literal(kind, rounded(kind, value)); }

    double rounded(Kind kind, double value) const { return is_float(kind) ? static_cast<float>(value) : value; }

    Graph graph;

private:
    bool is_float(Kind kind) const {
        return kind == Kind::real ? arithmetic_.in_float : kind == Kind::uniform && arithmetic_.uniform_in_float;
    }

    bool is(int node, double value) const { return graph.is(node, value); }
    bool is_dropped(int node) const { return drops_zero_terms_ && is(node, 0); }

    // These give -1 if they have nothing better.
    int normalised(Code code, Kind kind, int a, int b, int c);
    int simplified(Code code, Kind kind, int a, int b, int c);
    int whole_power(Kind kind, int base, Index exponent);
    bool evaluate(Node& node) const;

    Arithmetic arithmetic_;
    bool drops_zero_terms_;
};

} // namespace suri::detail::jit
