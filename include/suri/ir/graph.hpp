// The expression graph, which says what a stencil computes at one point. Tracing makes it, and the code generator and
// gradients start from it. Nodes come after their operands, and no two nodes are equal.
#pragma once

#include <suri/analysis/stage_state.hpp>
#include <suri/ir/trace.hpp>

#include <array>
#include <functional>
#include <ranges>
#include <span>
#include <unordered_map>

namespace suri::detail::ir {

inline bool is_float(Arithmetic const& arithmetic, Kind kind) {
    return kind == Kind::real ? arithmetic.in_float : kind == Kind::invariant && arithmetic.invariant_in_float;
}

/// Says when a node's value is known, from the earliest time to the latest.
enum class Known : std::uint8_t { when_generated, when_called, for_all_points, at_each_point };

struct Node {
    Opcode opcode = Opcode::literal;
    Kind kind = Kind::real;
    std::array<NodeId, 3> operands{NodeId::none, NodeId::none, NodeId::none};
    int slot = 0; ///< For a position, an index or a spacing, this is the axis.
    /// This is a read's offset. A position keeps its offset in x, and in y whether it is staggered. An inverse spacing
    /// keeps its power in x.
    Vec<3, int> offset{};
    Index bits = 0; ///< This is a literal's integer, or the bits of its double.

    Known known = Known::at_each_point;
    double value = 0; ///< This is set only if the node is a constant.

    bool is_leaf() const { return operands[0] == NodeId::none; }
    std::span<NodeId const> inputs() const { return {operands.begin(), std::ranges::find(operands, NodeId::none)}; }

    /// A constant is a literal or a parameter, and takes neither an instruction nor a register.
    bool is_constant() const { return known <= Known::when_called; }
    bool reads_neighbour() const { return opcode == Opcode::read && offset != Vec<3, int>{}; }
};

struct Output {
    int slot;
    NodeId node;
    bool is_rate;
};

/// A vector that only an `Id` can index, so that ids of different things cannot be mixed up.
template <class T, class Id = int>
struct Table : std::vector<T> {
    Table() = default;
    explicit Table(int count, T const& value = T()) : std::vector<T>(static_cast<std::size_t>(count), value) {}

    decltype(auto) operator[](Id id) { return std::vector<T>::operator[](static_cast<std::size_t>(id)); }
    decltype(auto) operator[](Id id) const { return std::vector<T>::operator[](static_cast<std::size_t>(id)); }
    int count() const { return static_cast<int>(this->size()); }
    /// Returns the id that the next element will get.
    Id next_id() const { return Id{count()}; }
};

template <class T>
using NodeTable = Table<T, NodeId>;

class Graph {
public:
    Graph();

    /// Returns the id of an equal node if there is one, and otherwise appends the node.
    NodeId add(Node const& node);
    NodeId literal(Kind kind, double value);
    NodeId integer(Index value);

    Node const& operator[](NodeId node) const { return nodes_[node]; }
    int size() const { return nodes_.count(); }
    /// Returns the ids of all nodes, operands first.
    auto nodes() const {
        return std::views::transform(std::views::iota(0, size()), [](int i) { return NodeId{i}; });
    }
    bool is(NodeId node, double value) const {
        return nodes_[node].opcode == Opcode::literal && nodes_[node].value == value;
    }

    /// Counts, for each node, the outputs and the needed nodes that use it. A constant does not use its operands.
    NodeTable<int> uses() const;
    /// Returns the nodes that the outputs need, operands first.
    std::vector<NodeId> needed() const;

    /// Copies the nodes in `order` elsewhere, and returns the id that each has there. `make` adds one node, whose
    /// operands are already replaced by their new ids.
    NodeTable<NodeId> translate(std::vector<NodeId> const& order, std::function<NodeId(Node const&)> const& make) const;

    Table<Output> outputs;
    /// A traced graph reads the metrics with these keys, in the slots after the functor's own.
    std::vector<int> metrics;

private:
    using Key = std::array<Index, 5>;

    struct Hash {
        std::size_t operator()(Key const& key) const;
    };

    NodeTable<Node> nodes_;
    std::unordered_map<Key, NodeId, Hash> ids_;
};

inline Argument const& argument_at(StageState const& stage, int slot) {
    return stage.arguments[static_cast<std::size_t>(slot)];
}

/// Returns the graph of what `call` does with symbols.
Graph trace(void (*call)());

/// Where the stage keeps a rate in another field, makes the graph write that field instead.
void redirect_rates(Graph& graph, StageState const& stage);

/// Returns what the probe of a compiled-in stencil would have found, and appends the graph's reads to `reads`.
Summary summarise(Graph const& graph, std::vector<Read>& reads);

} // namespace suri::detail::ir
