// The form in which stages are differentiated: expressions of fields and scalars at a point, which can be shifted to a
// neighbour. They are imported from traced graphs, and end as the graphs of derived stages.
#pragma once

#include <suri/ir/builder.hpp>
#include <suri/ir/expression.hpp>

#include <suri/autodiff/derivatives.hpp>

#include <functional>
#include <map>

namespace suri::detail::autodiff {

using ir::argument_at;
using ir::Expression;
using ir::Graph;
using ir::Node;
using ir::NodeId;
using ir::NodeTable;
using ir::Table;

inline constexpr Box<3> everywhere{Vec<3>::all(-overflow / 4), Vec<3>::all(overflow / 4)};

inline Box<3> moved(Box<3> const& box, Vec<3> const& by) {
    return {box.lo + by, box.hi + by};
}

inline bool encloses(Box<3> const& outer, Box<3> const& inner) {
    return intersection(outer, inner) == inner;
}

/// A variable is what a leaf reads. A variable of no quantity is 1 in its box.
struct Variable {
    /// Says what lies beyond the box.
    enum class Outside : std::uint8_t {
        unused, ///< It may be anything, since no result depends on it.
        zero,   ///< Memory holds zeros there.
        masked  ///< It may be anything, but is read as zero.
    };

    bool operator==(Variable const&) const = default;

    Quantity of{};
    int buffer = 0; ///< This is one of an integrator's buffers.
    Box<3> box = everywhere;
    Outside outside = Outside::unused;
    bool is_frozen = false;
    /// A wall's formula reads the field that the wall belongs to. With no field given, that is whichever field has the
    /// wall.
    bool as_itself = false;
};

inline bool is_variable(Node const& node) {
    return node.opcode == Opcode::read || node.opcode == Opcode::number;
}

/// A family is an expression together with all of its shifts. Its id is greater than the ids of its operands' families.
enum class FamilyId : int {};

/// Says which shift of which family an expression is, and where it has values.
struct Placement {
    FamilyId family{};
    Vec<3, int> anchor{}; ///< Two members of a family differ by the shift between their anchors.
    unsigned axes = 0;    ///< The expression varies along these axes.
    /// If this is set, the expression is zero beyond `box`. Otherwise it has no meaning there.
    bool vanishes = false;
    Box<3> box = everywhere; ///< It has no ends along periodic axes.
};

/// Says that a value goes to a region of a field, or to a scalar. The formula of a wall or a source has neither.
struct Assignment {
    Quantity to;
    NodeId value;
    Box<3> region{};
    int buffer = 0;
    Reduction reduction = Reduction::none;
};

/// Builds a graph of expressions. It folds constants, and takes x * 0 for 0.
class Expressions final : public ir::Emitter {
public:
    static constexpr NodeId zero = ir::zero_node<Kind::real>;

    explicit Expressions(Shared<GridState> const& its_grid);

    NodeId number(double value) override { return literal(Kind::real, value); }
    NodeId literal(Kind kind, double value);
    NodeId integer(Index value);
    NodeId read(Variable const& variable, Vec<3, int> const& offset = {}, Kind kind = Kind::real);
    /// Adds a position, an index or the step number. The first two keep their offset in x.
    NodeId coordinate_leaf(Node const& leaf);
    NodeId convert(Kind kind, NodeId value);
    /// Scalars are loop invariants, and compute in double until they meet a real. Literals go with either kind.
    NodeId apply(Opcode opcode, NodeId a, NodeId b = NodeId::none, NodeId c = NodeId::none) override;
    /// Takes only invariants and literals. A comparison gives 0 or 1.
    NodeId apply_invariant(Opcode opcode, NodeId a, NodeId b, NodeId c);

    /// Returns the product, which is zero wherever the weight is, even if the value is not finite.
    NodeId weighted(NodeId weight, NodeId value);

    /// Returns the condition that the point lies in the box.
    NodeId inside(Box<3> const& box);

    /// Returns the node's value at the point that lies `by` further on.
    NodeId shift(NodeId node, Vec<3, int> const& by);

    /// Replaces each node by `replace(node)`, or rebuilds it from its rewritten operands if that is `NodeId::none`.
    /// `made` remembers the results between calls.
    NodeId rewrite(NodeId node, std::function<NodeId(NodeId)> const& replace, std::unordered_map<NodeId, NodeId>& made);

    /// Returns all nodes that the roots need, operands first. It does not look into a node for which `stops` holds.
    std::vector<NodeId> needed_by(std::vector<NodeId> const& roots,
                                  std::function<bool(NodeId)> const& stops = {}) const;

    Node const& operator[](NodeId node) const { return builder_.graph[node]; }
    Placement const& placement(NodeId node) const { return placements_[node]; }
    /// Returns the member that was made first.
    NodeId first_member(FamilyId family) const { return first_members_[family]; }
    int families() const { return first_members_.count(); }
    Graph const& graph() const { return builder_.graph; }
    Variable variable(Node const& leaf) const { return variables_[leaf.slot]; }
    Variable variable(NodeId leaf) const { return variable(graph()[leaf]); }

    Shared<GridState> grid;

private:
    NodeId add(Node const& node);
    NodeId with_placements(NodeId id);
    NodeId build(Opcode opcode, Kind kind, NodeId a, NodeId b = NodeId::none, NodeId c = NodeId::none);
    void place_next_node();
    Placement placement_of_leaf(Node const& node) const;
    void bound_support(Node const& node, Placement& placement) const;

    ir::Builder builder_{{.drops_zero_terms = true}};
    NodeTable<Placement> placements_;
    Table<Variable> variables_;
    Table<NodeId, FamilyId> first_members_;
    std::map<std::array<Index, 14>, FamilyId> families_;
    std::map<std::array<int, 3>, std::unordered_map<NodeId, NodeId>> shifted_;
};

/// Returns the box with no ends along periodic axes.
Box<3> unbounded(GridState const& grid, Box<3> box);

inline stencil::Location nodes_of(GridState const& grid) {
    return location_of((1 << grid.dimensions) - 1);
}

/// Returns the box of all points that any field of the grid has.
inline Box<3> all_points(GridState const& grid) {
    return {{}, points_at(grid, nodes_of(grid))};
}

} // namespace suri::detail::autodiff
