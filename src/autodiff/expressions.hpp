// Expressions of fields and scalars at a point, which can be moved to a neighbour.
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
using ir::Table;

inline constexpr Box<3> everywhere{Vec<3>::all(-overflow / 4), Vec<3>::all(overflow / 4)};

inline Box<3> moved(Box<3> const& box, Vec<3> const& by) {
    return {box.lo + by, box.hi + by};
}

inline bool encloses(Box<3> const& outer, Box<3> const& inner) {
    return intersection(outer, inner) == inner;
}

/// What a leaf reads. One of nothing is 1 in its box.
struct Variable {
    /// What is there beyond the box.
    enum class Outside : std::uint8_t {
        unused, ///< anything, since no result depends on it
        zero,   ///< zeros in memory
        masked  ///< anything, but it is read as zero
    };

    Quantity of{};
    int buffer = 0; ///< an integrator's
    Box<3> box = everywhere;
    Outside outside = Outside::unused;
    bool is_frozen = false;
    bool as_itself = false; ///< in the formula of a wall; with no field, it is the wall's own
};

/// What all of an expression's shifts have in common, and where this one lies.
struct Traits {
    int family = 0; ///< those of its operands are lower
    Vec<3, int> anchor{};
    unsigned axes = 0; ///< along which it varies
    /// It is zero beyond `box`. If not, it has no meaning there. The box has no ends along periodic axes.
    bool vanishes = false;
    Box<3> box = everywhere;
};

/// Expressions are the numbers of nodes. Constants are folded, and x * 0 is 0.
class Expressions final : public ir::Emitter {
public:
    static constexpr int zero = 0;

    explicit Expressions(Shared<GridState> const& its_grid);

    int number(double value) override { return literal(Kind::real, value); }
    int literal(Kind kind, double value);
    int integer(Index value);
    int read(Variable const& variable, Vec<3, int> const& offset = {}, Kind kind = Kind::real);
    /// A position, an index or the step number. The first two have their offset along x.
    int place(Node const& leaf);
    int convert(Kind kind, int value);
    /// Scalars are uniform, and compute in double until they meet something real. Literals go with either kind.
    int apply(Opcode code, int a, int b = -1, int c = -1) override;
    /// Of uniform operands and literals. A comparison gives 0 or 1.
    int apply_invariant(Opcode code, int a, int b, int c);

    /// Their product, which is zero wherever the first is.
    int weighted(int weight, int value);

    /// Whether the point lies in the box.
    int inside(Box<3> const& box);

    /// Its value at the point `by` further.
    int shift(int node, Vec<3, int> const& by);

    /// Takes `replace(node)` for each node for which that is not negative, and builds the others again from their
    /// operands. `made` remembers them.
    int rewrite(int node, std::function<int(int)> const& replace, std::unordered_map<int, int>& made);

    /// All that the roots need, operands first. It goes no further than `stops` allows.
    std::vector<int> needed_by(std::vector<int> const& roots, std::function<bool(int)> const& stops = {}) const;

    Node const& operator[](int node) const { return builder_.graph[node]; }
    Traits const& traits(int node) const { return traits_[node]; }
    /// The first of its family that was made.
    int founder(int family) const { return founders_[family]; }
    int families() const { return founders_.count(); }
    int size() const { return builder_.graph.size(); }
    bool is(int node, double value) const { return builder_.graph.is(node, value); }
    bool is_variable(int node) const {
        return builder_.graph[node].code == Opcode::read || builder_.graph[node].code == Opcode::number;
    }
    Variable variable(int node) const { return variables_[builder_.graph[node].slot]; }

    Shared<GridState> grid;

private:
    int add(Node const& node);
    int noted(int number);
    int build(Opcode code, Kind kind, int a, int b = -1, int c = -1);
    void note_next();
    Traits traits_of_leaf(Node const& node) const;
    void bound(Node const& node, Traits& traits) const;

    ir::Builder builder_{{.drops_zero_terms = true}};
    Table<Traits> traits_;
    Table<Variable> variables_;
    Table<int> founders_;
    std::map<std::array<Index, 14>, int> families_;
    std::map<std::array<int, 3>, std::unordered_map<int, int>> shifted_;
};

/// The box with no ends along periodic axes.
Box<3> unbounded(GridState const& grid, Box<3> box);

inline stencil::Location nodes_of(GridState const& grid) {
    return location_of((1 << grid.dimensions) - 1);
}

/// All points that any field of the grid has.
inline Box<3> all_points(GridState const& grid) {
    return {{}, points_at(grid, nodes_of(grid))};
}

} // namespace suri::detail::autodiff
