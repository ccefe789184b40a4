// The code generator's analysis of a specialised graph, and the order of a section's nodes. Splitting and writing both
// build on these.
#pragma once

#include <suri/jit/generate.hpp>

namespace suri::detail::jit {

/// A cluster is a set of nodes that depend on one field alone and share reads of its neighbours, as those of a
/// difference formula do.
enum class ClusterId : int { none = -1 };

/// Holds what ordering and splitting need to know of a graph.
struct GraphAnalysis {
    GraphAnalysis(Graph const& of, StageState const& for_stage, Arithmetic const& in);

    /// Returns how many 32-bit registers the node's value takes.
    int registers_of(NodeId node) const;

    /// Says whether one section can hand the value to another. Anything else is cheaper to compute or read again.
    bool is_storable(NodeId node) const {
        return graph[node].kind == Kind::real && graph[node].known == Known::at_each_point && !graph[node].is_leaf();
    }

    Graph const& graph;
    StageState const& stage;
    Arithmetic arithmetic;

    NodeTable<std::vector<NodeId>> users;
    NodeTable<ClusterId> cluster;
    Table<std::vector<NodeId>, ClusterId> clusters; ///< Each lists its members, axis by axis.
    std::vector<NodeId> derivatives;                ///< These members are used outside their clusters.
    NodeTable<int> register_need;                   ///< A node would take so many registers if nothing were shared.
    Table<char> in_place; ///< An output that overwrites what the stage reads has to follow all reads.
};

/// A section is one kernel or loop. It loads what earlier sections have stored, and computes all else that it needs.
struct Section {
    std::vector<int> outputs{};
    std::vector<NodeId> stores{};

    std::vector<NodeId> nodes{}; ///< These are all of its nodes but the constants, in order.
    std::vector<int> live{};     ///< So many 32-bit registers are in use after each node.
    std::vector<NodeId> loads{};
    int peak = 0; ///< This is the most registers that are ever in use.
    int operations = 0;
};

/// Fills in the section from its outputs and stores. It tries several orders, and takes the one with the lowest peak.
void order(GraphAnalysis const& analysis, NodeTable<char> const& is_stored, Section& section);

} // namespace suri::detail::jit
