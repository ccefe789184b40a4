// Transposes the ghost rule and the formulas of walls, one layer of ghosts at a time.
#include "wall_adjoints.hpp"
#include "import.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/boundary/ghosts.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// Holds a range of indices along one axis. Each layer of ghosts is a range by itself, and lies `to_anchor` away from
/// an owned point that its values come from. A fitted layer is listed once for each such point.
struct Layers {
    Index lo;
    Index hi;
    int to_anchor = 0;
};

/// Calls `use` with each box that combines one range from each axis, and with the offset to that box's anchors.
void for_boxes(std::array<std::vector<Layers>, 3> const& axes, auto const& use) {
    for (auto const& z : axes[2])
        for (auto const& y : axes[1])
            for (auto const& x : axes[0])
                use(Box<3>{{x.lo, y.lo, z.lo}, {x.hi, y.hi, z.hi}}, Vec<3, int>(x.to_anchor, y.to_anchor, z.to_anchor));
}

class WallAdjoint {
public:
    WallAdjoint(DifferentiationContext& context, Expressions& expressions, bool in_float)
        : context_(context), expressions_(expressions), grid_(*expressions.grid), in_float_(in_float) {}

    void add(Seed const& seed, bool is_inner) {
        auto const variable = expressions_.variable(seed.node);
        auto const& field = variable.of.field;
        auto const support = intersection(expressions_.placement(seed.derivative).box, unbounded(grid_, variable.box));
        if (support.empty())
            return;
        auto const to = field && spans_all(field->location)
                            ? context_.derivative(variable.of, variable.buffer).field
                            : context_.partial_sums(variable.of, in_float_, variable.buffer);
        for_boxes({layers_of(field, support, 0), layers_of(field, support, 1), layers_of(field, support, 2)},
                  [&](Box<3> const& box, Vec<3, int> const& to_anchor) {
                      NodeId const value = through_walls(field, box, to_anchor, seed.derivative);
                      Addition const addition{to, moved(box, Vec<3>(to_anchor)),
                                              expressions_.shift(value, 0 - to_anchor)};
                      if (is_inner && to_anchor == Vec<3, int>{})
                          result.inner = addition;
                      else if (value != Expressions::zero)
                          result.patches.push_back(addition);
                  });
    }

    Additions result;

private:
    /// Along an axis that a scalar or profile lacks, any point will do for an anchor.
    std::vector<Layers> layers_of(Shared<FieldState> const& field, Box<3> const& support, int axis) const {
        bool const has_axis = field && spans(field->location, axis);
        auto const owned = has_axis ? field->owned() : all_points(grid_);
        auto const inner = intersection(owned, support);
        std::vector<Layers> all;
        if (inner.lo[axis] < inner.hi[axis])
            all.push_back({inner.lo[axis], inner.hi[axis]});
        auto const add_ghost = [&](Index i, int side) {
            if (!has_axis)
                all.push_back({i, i + 1, static_cast<int>((side == 0 ? 0 : owned.hi[axis] - 1) - i)});
            else if (field->walls[axis][side].kind != Wall::Kind::none)
                for (int nth = 0; nth < global_axis(*field, axis).terms(i); ++nth)
                    all.push_back({i, i + 1, static_cast<int>(global_axis(*field, axis).source(i, nth) - i)});
        };
        if (!grid_.axes[axis].periodic) {
            for (Index i = support.lo[axis]; i < lesser(owned.lo[axis], support.hi[axis]); ++i)
                add_ghost(i, 0);
            for (Index i = greater(owned.hi[axis], support.lo[axis]); i < support.hi[axis]; ++i)
                add_ghost(i, 1);
        }
        return all;
    }

    /// Undoes the steps of `Ghosts::fill`, and returns what is left for the anchor.
    NodeId through_walls(Shared<FieldState> const& field, Box<3> const& ghosts, Vec<3, int> const& to_anchor,
                         NodeId value) {
        Vec<3, int> to_site;
        for (int axis = 2; axis >= 0 && field && value != Expressions::zero; --axis) {
            if (to_anchor[axis] == 0 || !spans(field->location, axis))
                continue;
            int const side = to_anchor[axis] < 0 ? 1 : 0;
            auto along = global_axis(*field, axis);
            along.low.value = along.high.value = 1;
            Index const ghost = ghosts.lo[axis];
            // The wall's value counts once for each term of the later axes.
            bool is_first = true;
            for (int earlier = 0; earlier <= axis; ++earlier)
                is_first &= term_of(*field, earlier, ghosts.lo[earlier], to_anchor[earlier]) == 0;
            if (field->walls[axis][side].formula && is_first)
                through_formula(field, axis, side, ghosts, to_site, times(value, along.offset(ghost)));
            value = times(value, along.weight(ghost, term_of(*field, axis, ghost, to_anchor[axis])));
            to_site[axis] = to_anchor[axis];
        }
        return value;
    }

    /// Returns which of a ghost's terms lies at that distance.
    static int term_of(FieldState const& field, int axis, Index ghost, int distance) {
        if (distance == 0 || !spans(field.location, axis))
            return 0;
        return static_cast<int>(std::abs(ghost + distance - global_axis(field, axis).source(ghost, 0)));
    }

    NodeId times(NodeId value, double factor) {
        return expressions_.apply(Opcode::multiply, expressions_.number(factor), value);
    }

    /// A formula's reads are clamped at the ends of a wall, so the sites there are treated one by one.
    void through_formula(Shared<FieldState> const& field, int axis, int side, Box<3> const& ghosts,
                         Vec<3, int> const& to_site, NodeId value) {
        auto const& formula = formula_of(field->walls[axis][side]);
        auto plain = ghosts;
        for (auto const& argument : formula.arguments) {
            for (int a = 0; a < 3 && argument.role == Role::field && !argument.offsets.empty(); ++a) {
                if (a == axis || grid_.axes[a].periodic ||
                    !spans((argument.field ? argument.field : field)->location, a))
                    continue;
                auto const points = points_read(field, argument);
                plain.lo[a] = greater(plain.lo[a], points.lo[a] - to_site[a] - argument.offsets.lo[a]);
                plain.hi[a] = lesser(plain.hi[a], points.hi[a] - to_site[a] - argument.offsets.hi[a] + 1);
            }
        }
        std::array<std::vector<Layers>, 3> parts;
        for (int a = 0; auto& layers : parts) {
            for (Index i = ghosts.lo[a]; i < ghosts.hi[a]; i = layers.back().hi)
                layers.push_back({i, i == plain.lo[a] ? greater(plain.hi[a], i + 1) : i + 1});
            ++a;
        }
        auto const graph = ir::trace(formula.trace);
        for_boxes(parts, [&](Box<3> const& box, Vec<3, int> const& /*to_anchor*/) {
            NodeId const wall = import_graph(expressions_, formula, graph, [&](Node const& leaf) {
                return seen_from_ghosts(leaf, field, axis, side, box, to_site);
            })[0];
            NodeId const there = expressions_.apply(
                Opcode::multiply, expressions_.read({.box = box, .outside = Variable::Outside::masked}), value);
            for (auto const& seed : pull_back(expressions_, {{wall, there}}, std::cref(context_.is_active)))
                add(seed, false);
        });
    }

    static Box<3> points_read(Shared<FieldState> const& field, Argument const& argument) {
        return argument.field ? Box<3>{{}, argument.field->points()} : field->owned();
    }

    /// Returns a leaf of a wall's formula, as the points of `ghosts` would read it.
    NodeId seen_from_ghosts(Node leaf, Shared<FieldState> const& field, int axis, int side, Box<3> const& ghosts,
                            Vec<3, int> const& to_site) {
        auto const& formula = formula_of(field->walls[axis][side]);
        if (leaf.opcode != Opcode::read) {
            auto const& along = grid_.axes[leaf.slot];
            bool const is_index = leaf.opcode == Opcode::index;
            if (leaf.slot == axis)
                return is_index ? expressions_.integer(side * (along.cells - 1))
                                : expressions_.number(AxisGeometry::of_wall(along, side).origin);
            if (!spans(field->location, leaf.slot))
                return is_index ? expressions_.integer(0)
                                : expressions_.number(grid_.geometry[leaf.slot].coordinate(leaf.offset[0], false));
            leaf.offset = {leaf.offset[0] + to_site[leaf.slot],
                           !is_index && staggered(field->location, leaf.slot) ? 1 : 0, 0};
            return expressions_.coordinate_leaf(leaf);
        }
        auto const& argument = argument_at(formula, leaf.slot);
        auto const& source = argument.field ? argument.field : field;
        auto points = points_read(field, argument);
        for (int a = 0; a < 3; ++a) {
            if (!spans(source->location, a)) {
                points.lo[a] = everywhere.lo[a];
                points.hi[a] = everywhere.hi[a];
                continue;
            }
            if (a < grid_.dimensions && !spans(field->location, a))
                fail({"the wall of the profile \"", field->name, "\" cannot be differentiated, since it reads \"",
                      source->name, "\", which varies along ", axis_name(a), "; give it a Scalar or a like profile"});
            Index const site = a != axis ? ghosts.lo[a] + to_site[a] : side == 0 ? points.lo[a] : points.hi[a] - 1;
            Index const at = site + leaf.offset[a];
            leaf.offset[a] = static_cast<int>(
                (grid_.axes[a].periodic ? at : std::clamp(at, points.lo[a], points.hi[a] - 1)) - ghosts.lo[a]);
        }
        return expressions_.read({{source}, 0, points}, leaf.offset, leaf.kind);
    }

    DifferentiationContext& context_;
    Expressions& expressions_;
    GridState const& grid_;
    bool in_float_;
};

} // namespace

Additions adjoint_through_walls(DifferentiationContext& context, Expressions& expressions, Seed const& seed,
                                bool in_float) {
    WallAdjoint walls(context, expressions, in_float);
    walls.add(seed, true);
    return walls.result;
}

} // namespace suri::detail::autodiff
