// What a stencil computes at one point. Nodes come after their operands, and no two are equal.
#pragma once

#include <suri/analysis/stage_state.hpp>
#include <suri/ir/trace.hpp>

#include <array>
#include <span>
#include <unordered_map>

namespace suri::detail::ir {

/// When a node's value is known.
enum class Known : std::uint8_t { when_generated, when_called, for_all_points, at_each_point };

struct Node {
    Opcode code = Opcode::literal;
    Kind kind = Kind::real;
    std::array<int, 3> operands{-1, -1, -1};
    int slot = 0;         ///< or an axis
    Vec<3, int> offset{}; ///< of a read; a position's is along x, with y for whether it is staggered
    Index bits = 0;       ///< of a literal: an integer, or a double's

    Known known = Known::at_each_point;
    double value = 0; ///< if it is known by the call

    std::span<int const> inputs() const {
        return {operands.data(), operands[0] < 0 ? 0U : operands[1] < 0 ? 1U : operands[2] < 0 ? 2U : 3U};
    }

    /// It is a literal or a parameter, and takes neither an instruction nor a register.
    bool is_constant() const { return known <= Known::when_called; }
    bool is_beside() const { return code == Opcode::read && offset != Vec<3, int>{}; }
};

struct Output {
    int slot;
    int node;
    bool is_rate;
};

/// A vector that takes the numbers of nodes and slots as they are.
template <class T>
struct Table : std::vector<T> {
    Table() = default;
    explicit Table(int count, T const& value = T()) : std::vector<T>(static_cast<std::size_t>(count), value) {}

    decltype(auto) operator[](int i) { return std::vector<T>::operator[](static_cast<std::size_t>(i)); }
    decltype(auto) operator[](int i) const { return std::vector<T>::operator[](static_cast<std::size_t>(i)); }
    int count() const { return static_cast<int>(this->size()); }
};

class Graph {
public:
    Graph();

    /// Returns the number of the node, which may be there already.
    int add(Node const& node);
    int literal(Kind kind, double value);
    int integer(Index value);

    Node const& operator[](int node) const { return nodes_[node]; }
    int size() const { return nodes_.count(); }
    bool is(int node, double value) const {
        return nodes_[node].code == Opcode::literal && nodes_[node].value == value;
    }

    /// For each node, how many outputs, and nodes that outputs need, use it. Constants use none.
    Table<int> uses() const;

    Table<Output> outputs;

private:
    using Key = std::array<Index, 5>;

    struct Hash {
        std::size_t operator()(Key const& key) const;
    };

    Table<Node> nodes_;
    std::unordered_map<Key, int, Hash> numbers_;
};

inline Argument const& argument_at(StageState const& stage, int slot) {
    return stage.arguments[static_cast<std::size_t>(slot)];
}

/// Of what `call` does with symbols.
Graph trace(void (*call)());

/// What the probe of a compiled-in stencil would have found.
Summary summarise(Graph const& graph, std::vector<Read>& reads);

} // namespace suri::detail::ir
