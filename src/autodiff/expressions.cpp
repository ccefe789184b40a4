// Builds expressions, and works out the placement of each new node.
#include "expressions.hpp"

#include <algorithm>
#include <unordered_set>

namespace suri::detail::autodiff {

Box<3> unbounded(GridState const& grid, Box<3> box) {
    for (int axis = 0; axis < 3 && !box.empty(); ++axis) {
        if (grid.axes[axis].periodic) {
            box.lo[axis] = everywhere.lo[axis];
            box.hi[axis] = everywhere.hi[axis];
        }
    }
    return box;
}

Expressions::Expressions(Shared<GridState> const& its_grid) : grid(its_grid) {
    with_placements(zero);
}

NodeId Expressions::literal(Kind kind, double value) {
    return with_placements(builder_.graph.literal(kind == Kind::invariant ? Kind::real : kind, value == 0 ? 0 : value));
}

NodeId Expressions::integer(Index value) {
    return with_placements(builder_.graph.integer(value));
}

NodeId Expressions::read(Variable const& variable, Vec<3, int> const& offset, Kind kind) {
    auto found = std::ranges::find(variables_, variable);
    if (found == variables_.end())
        found = variables_.insert(found, variable);
    Node node{.opcode = variable.of.scalar ? Opcode::number : Opcode::read,
              .kind = variable.of.scalar ? Kind::invariant : kind,
              .slot = static_cast<int>(found - variables_.begin())};
    for (int axis = 0; axis < 3 && !variable.of.scalar; ++axis)
        node.offset[axis] = !variable.of.field || spans(variable.of.field->location, axis) ? offset[axis] : 0;
    return add(node);
}

NodeId Expressions::coordinate_leaf(Node const& leaf) {
    return add({.opcode = leaf.opcode, .kind = leaf.kind, .slot = leaf.slot, .offset = leaf.offset});
}

NodeId Expressions::convert(Kind kind, NodeId value) {
    return graph()[value].kind == kind ? value : build(Opcode::convert, kind, value);
}

NodeId Expressions::apply(Opcode opcode, NodeId a, NodeId b, NodeId c) {
    Node node{.opcode = opcode, .operands = {a, b, c}};
    auto const is_literal = [&](NodeId operand) { return graph()[operand].opcode == Opcode::literal; };
    auto const is_invariant = [&](NodeId operand) { return graph()[operand].kind == Kind::invariant; };
    auto const is_scalar = [&](NodeId operand) { return is_invariant(operand) && !is_literal(operand); };
    auto const is_constant = [&](NodeId operand) { return is_invariant(operand) || is_literal(operand); };
    auto const info = info_of(opcode);
    if (!info.yields_condition() && info.group != OperationClass::choice &&
        std::ranges::any_of(node.inputs(), is_scalar) && std::ranges::all_of(node.inputs(), is_constant))
        return apply_invariant(opcode, a, b, c);

    for (NodeId& operand : node.operands)
        operand = operand != NodeId::none && is_invariant(operand) ? convert(Kind::real, operand) : operand;
    auto const kind = info.yields_condition()            ? Kind::condition
                      : graph()[a].kind == Kind::integer ? Kind::integer
                                                         : Kind::real;
    return build(opcode, kind, node.operands[0], node.operands[1], node.operands[2]);
}

NodeId Expressions::apply_invariant(Opcode opcode, NodeId a, NodeId b, NodeId c) {
    for (NodeId* const operand : {&a, &b, &c})
        if (*operand != NodeId::none && graph()[*operand].opcode == Opcode::literal)
            *operand = builder_.graph.literal(Kind::invariant, graph()[*operand].value);
    return build(opcode, Kind::invariant, a, b, c);
}

/// A constant result goes through `literal`, so that there is only one zero.
NodeId Expressions::build(Opcode opcode, Kind kind, NodeId a, NodeId b, NodeId c) {
    NodeId const result = with_placements(builder_.apply(opcode, kind, a, b, c));
    auto const node = graph()[result];
    return node.opcode == Opcode::literal && node.kind != Kind::integer ? literal(node.kind, node.value) : result;
}

NodeId Expressions::weighted(NodeId weight, NodeId value) {
    return apply(Opcode::select, apply(Opcode::not_equal, weight, zero), apply(Opcode::multiply, weight, value), zero);
}

NodeId Expressions::inside(Box<3> const& box) {
    return apply(Opcode::not_equal, read({.box = box, .outside = Variable::Outside::masked}), zero);
}

NodeId Expressions::add(Node const& node) {
    return with_placements(builder_.graph.add(node));
}

Placement Expressions::placement_of_leaf(Node const& node) const {
    Placement placement;
    if (node.opcode == Opcode::literal && node.kind == Kind::real && node.value == 0)
        return {.vanishes = true, .box = {}};
    if (node.opcode == Opcode::position || node.opcode == Opcode::index) {
        placement.axes = 1U << node.slot;
        placement.anchor[node.slot] = node.offset[0];
    } else if (node.opcode == Opcode::read) {
        auto const& variable = variables_[node.slot];
        placement.axes =
            variable.of.field ? ~static_cast<unsigned>(bits_of(variable.of.field->location)) >> 3U & 7U : 7U;
        placement.anchor = node.offset;
        placement.vanishes = variable.outside != Variable::Outside::unused;
        placement.box = unbounded(*grid, moved(variable.box, 0 - Vec<3>(node.offset)));
    }
    return placement;
}

/// Works out the box beyond which an operation is zero, or has no meaning.
void Expressions::bound_support(Node const& node, Placement& placement) const {
    using enum Opcode;
    auto const at = [&](std::size_t i) { return placements_[node.operands[i]]; };
    auto const product = [](Placement const& a, Placement const& b) { return a.vanishes ? a : b; };
    auto const sum = [](Placement const& a, Placement const& b) {
        return Placement{.vanishes = a.vanishes && b.vanishes, .box = hull(a.box, b.box)};
    };
    Placement known;
    if (node.opcode == negate || node.opcode == divide)
        known = at(0);
    else if (node.opcode == multiply)
        known = product(at(0), at(1));
    else if (node.opcode == Opcode::add || node.opcode == subtract)
        known = sum(at(0), at(1));
    else if (node.opcode == mul_add)
        known = sum(product(at(0), at(1)), at(2));
    else if (node.opcode == select)
        known = sum(at(1), at(2));
    placement.vanishes = known.vanishes;
    if (known.vanishes)
        placement.box = known.box;
    for (NodeId const operand : node.inputs())
        if (!known.vanishes && !placements_[operand].vanishes)
            placement.box = intersection(placement.box, placements_[operand].box);
}

/// Returns the node, after giving all new nodes their placements.
NodeId Expressions::with_placements(NodeId id) {
    while (placements_.count() < builder_.graph.size())
        place_next_node();
    return id;
}

void Expressions::place_next_node() {
    NodeId const id = placements_.next_id();
    auto const& node = graph()[id];
    auto placement = placement_of_leaf(node);
    std::array<Index, 14> key{static_cast<int>(node.opcode) * 4 + static_cast<int>(node.kind), node.slot, node.bits,
                              node.opcode == Opcode::position ? node.offset[1] : 0};
    for (std::size_t i = 0; NodeId const operand : node.inputs()) {
        auto const& its = placements_[operand];
        key[2 + 4 * i] = static_cast<int>(its.family);
        for (int axis = 0; axis < 3; ++axis) {
            if (contains(its.axes, axis) && !contains(placement.axes, axis))
                placement.anchor[axis] = its.anchor[axis];
            key[3 + 4 * i + static_cast<std::size_t>(axis)] =
                contains(its.axes, axis) ? its.anchor[axis] - placement.anchor[axis] : 0;
        }
        placement.axes |= its.axes;
        ++i;
    }
    if (!node.is_leaf())
        bound_support(node, placement);
    auto const [family, is_new] = families_.try_emplace(key, first_members_.next_id());
    if (is_new)
        first_members_.push_back(id);
    placement.family = family->second;
    placements_.push_back(placement);
}

NodeId Expressions::shift(NodeId node, Vec<3, int> const& by) {
    if (by == Vec<3, int>{})
        return node;
    auto const replace = [&](NodeId id) {
        auto leaf = graph()[id];
        if (placements_[id].axes == 0)
            return id;
        if (leaf.opcode == Opcode::read)
            return read(variable(id), leaf.offset + by, leaf.kind);
        if (!leaf.is_leaf())
            return NodeId::none;
        leaf.offset[0] += by[leaf.slot];
        return add(leaf);
    };
    return rewrite(node, replace, shifted_[{by[0], by[1], by[2]}]);
}

NodeId Expressions::rewrite(NodeId node, std::function<NodeId(NodeId)> const& replace,
                            std::unordered_map<NodeId, NodeId>& made) {
    if (node == NodeId::none)
        return node;
    if (auto const found = made.find(node); found != made.end())
        return found->second;
    NodeId result = replace(node);
    if (auto const old = graph()[node]; result == NodeId::none && !old.is_leaf() && old.kind != Kind::invariant) {
        NodeId const a = rewrite(old.operands[0], replace, made);
        NodeId const b = rewrite(old.operands[1], replace, made);
        NodeId const c = rewrite(old.operands[2], replace, made);
        result = old.opcode == Opcode::convert ? convert(old.kind, a) : apply(old.opcode, a, b, c);
    }
    return made[node] = result == NodeId::none ? node : result;
}

std::vector<NodeId> Expressions::needed_by(std::vector<NodeId> const& roots,
                                           std::function<bool(NodeId)> const& stops) const {
    std::vector<NodeId> order;
    std::unordered_set<NodeId> seen;
    auto const visit = [&](auto const& self, NodeId node) -> void {
        if (!seen.insert(node).second)
            return;
        if (!stops || !stops(node))
            for (NodeId const operand : graph()[node].inputs())
                self(self, operand);
        order.push_back(node);
    };
    for (NodeId const root : roots)
        visit(visit, root);
    return order;
}

} // namespace suri::detail::autodiff
