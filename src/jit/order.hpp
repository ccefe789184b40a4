// The order of a piece's operations.
#pragma once

#include <suri/jit/generate.hpp>

namespace suri::detail::jit {

/// A graph, and what ordering and splitting need to know of it.
struct Problem {
    Problem(Graph const& of, StageState const& for_stage, Arithmetic const& in);

    /// The 32-bit registers that the node's value takes.
    int words(int node) const;

    /// Whether one piece can hand it to another. Anything else is cheaper to compute or read again.
    bool is_storable(int node) const {
        return graph[node].kind == Kind::real && graph[node].known == Known::at_each_point &&
               !graph[node].inputs().empty();
    }

    Graph const& graph;
    StageState const& stage;
    Arithmetic arithmetic;

    Table<std::vector<int>> users;
    /// Nodes that depend on one field alone are a family if they share reads beside the point. Others have -1.
    Table<int> family;
    Table<std::vector<int>> families; ///< their members, axis by axis
    std::vector<int> derivatives;     ///< the members that others use, family by family
    Table<int> need;                  ///< the registers that it would take if nothing were shared
    /// For each output: whether it overwrites what the stage reads. It then comes after all reads.
    Table<char> in_place;
};

/// One kernel or loop. It loads what earlier pieces have stored, and computes all else that it needs.
struct Section {
    std::vector<int> outputs{};
    std::vector<int> stores{};

    std::vector<int> steps{}; ///< all nodes but the constants, in order
    std::vector<int> live{};  ///< the words that are held after each of them
    std::vector<int> loads{};
    int peak = 0; ///< of `live`
    int operations = 0;
};

/// Fills in the steps: of several orders, that with the lowest peak.
void order(Problem const& problem, Table<char> const& is_stored, Section& section);

} // namespace suri::detail::jit
