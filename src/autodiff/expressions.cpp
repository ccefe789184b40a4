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
    noted(zero);
}

int Expressions::literal(Kind kind, double value) {
    return noted(builder_.graph.literal(kind == Kind::invariant ? Kind::real : kind, value == 0 ? 0 : value));
}

int Expressions::integer(Index value) {
    return noted(builder_.graph.integer(value));
}

int Expressions::read(Variable const& variable, Vec<3, int> const& offset, Kind kind) {
    auto found = std::ranges::find_if(variables_, [&](Variable const& other) {
        return other.of == variable.of && other.buffer == variable.buffer && other.box == variable.box &&
               other.outside == variable.outside && other.is_frozen == variable.is_frozen &&
               other.as_itself == variable.as_itself;
    });
    if (found == variables_.end())
        found = variables_.insert(found, variable);
    Node node{.code = variable.of.scalar ? Opcode::number : Opcode::read,
              .kind = variable.of.scalar ? Kind::invariant : kind,
              .slot = static_cast<int>(found - variables_.begin())};
    for (int axis = 0; axis < 3 && !variable.of.scalar; ++axis)
        node.offset[axis] = !variable.of.field || spans(variable.of.field->location, axis) ? offset[axis] : 0;
    return add(node);
}

int Expressions::place(Node const& leaf) {
    return add({.code = leaf.code, .kind = leaf.kind, .slot = leaf.slot, .offset = leaf.offset});
}

int Expressions::convert(Kind kind, int value) {
    return builder_.graph[value].kind == kind ? value : build(Opcode::convert, kind, value);
}

int Expressions::apply(Opcode code, int a, int b, int c) {
    Node node{.code = code, .operands = {a, b, c}};
    auto const is_literal = [&](int operand) { return builder_.graph[operand].code == Opcode::literal; };
    auto const is_invariant = [&](int operand) { return builder_.graph[operand].kind == Kind::invariant; };
    auto const info = info_of(code);
    if (!info.yields_condition() && info.group != OperationClass::choice &&
        std::ranges::any_of(node.inputs(),
                            [&](int operand) { return is_invariant(operand) && !is_literal(operand); }) &&
        std::ranges::all_of(node.inputs(), [&](int operand) { return is_invariant(operand) || is_literal(operand); }))
        return apply_invariant(code, a, b, c);

    for (int& operand : node.operands)
        operand = operand >= 0 && is_invariant(operand) ? convert(Kind::real, operand) : operand;
    auto const kind = info.yields_condition()                   ? Kind::condition
                      : builder_.graph[a].kind == Kind::integer ? Kind::integer
                                                                : Kind::real;
    return build(code, kind, node.operands[0], node.operands[1], node.operands[2]);
}

int Expressions::apply_invariant(Opcode code, int a, int b, int c) {
    for (int* const operand : {&a, &b, &c})
        if (*operand >= 0 && builder_.graph[*operand].code == Opcode::literal)
            *operand = builder_.graph.literal(Kind::invariant, builder_.graph[*operand].value);
    return build(code, Kind::invariant, a, b, c);
}

/// A constant result becomes a `literal`, so that there is only one zero.
int Expressions::build(Opcode code, Kind kind, int a, int b, int c) {
    int const result = noted(builder_.apply(code, kind, a, b, c));
    auto const node = builder_.graph[result];
    return node.code == Opcode::literal && node.kind != Kind::integer ? literal(node.kind, node.value) : result;
}

int Expressions::weighted(int weight, int value) {
    return apply(Opcode::select, apply(Opcode::not_equal, weight, zero), apply(Opcode::multiply, weight, value), zero);
}

int Expressions::inside(Box<3> const& box) {
    return apply(Opcode::not_equal, read({.box = box, .outside = Variable::Outside::masked}), zero);
}

int Expressions::add(Node const& node) {
    return noted(builder_.graph.add(node));
}

Traits Expressions::traits_of_leaf(Node const& node) const {
    Traits traits;
    if (node.code == Opcode::literal && node.kind == Kind::real && node.value == 0)
        return {.vanishes = true, .box = {}};
    if (node.code == Opcode::position || node.code == Opcode::index) {
        traits.axes = 1U << node.slot;
        traits.anchor[node.slot] = node.offset[0];
    } else if (node.code == Opcode::read) {
        auto const& variable = variables_[node.slot];
        traits.axes = variable.of.field ? ~static_cast<unsigned>(bits_of(variable.of.field->location)) >> 3U & 7U : 7U;
        traits.anchor = node.offset;
        traits.vanishes = variable.outside != Variable::Outside::unused;
        traits.box = unbounded(*grid, moved(variable.box, 0 - Vec<3>(node.offset)));
    }
    return traits;
}

void Expressions::bound(Node const& node, Traits& traits) const {
    using enum Opcode;
    auto const at = [&](std::size_t i) { return traits_[node.operands[i]]; };
    auto const product = [](Traits const& a, Traits const& b) { return a.vanishes ? a : b; };
    auto const sum = [](Traits const& a, Traits const& b) {
        return Traits{.vanishes = a.vanishes && b.vanishes, .box = hull(a.box, b.box)};
    };
    Traits known;
    if (node.code == negate || node.code == divide)
        known = at(0);
    else if (node.code == multiply)
        known = product(at(0), at(1));
    else if (node.code == Opcode::add || node.code == subtract)
        known = sum(at(0), at(1));
    else if (node.code == mul_add)
        known = sum(product(at(0), at(1)), at(2));
    else if (node.code == select)
        known = sum(at(1), at(2));
    traits.vanishes = known.vanishes;
    if (known.vanishes)
        traits.box = known.box;
    for (int const operand : node.inputs())
        if (!known.vanishes && !traits_[operand].vanishes)
            traits.box = intersection(traits.box, traits_[operand].box);
}

/// Returns the node, once all nodes have their traits.
int Expressions::noted(int number) {
    while (traits_.count() < builder_.graph.size())
        note_next();
    return number;
}

void Expressions::note_next() {
    int const number = traits_.count();
    auto const& node = builder_.graph[number];
    auto traits = traits_of_leaf(node);
    std::array<Index, 14> key{static_cast<int>(node.code) * 4 + static_cast<int>(node.kind), node.slot, node.bits,
                              node.code == Opcode::position ? node.offset[1] : 0};
    for (std::size_t i = 0; int const operand : node.inputs()) {
        auto const& its = traits_[operand];
        key[2 + 4 * i] = its.family;
        for (int axis = 0; axis < 3; ++axis) {
            if (contains(its.axes, axis) && !contains(traits.axes, axis))
                traits.anchor[axis] = its.anchor[axis];
            key[3 + 4 * i + static_cast<std::size_t>(axis)] =
                contains(its.axes, axis) ? its.anchor[axis] - traits.anchor[axis] : 0;
        }
        traits.axes |= its.axes;
        ++i;
    }
    if (!node.inputs().empty())
        bound(node, traits);
    auto const [family, is_new] = families_.try_emplace(key, families());
    if (is_new)
        founders_.push_back(number);
    traits.family = family->second;
    traits_.push_back(traits);
}

int Expressions::shift(int node, Vec<3, int> const& by) {
    if (by == Vec<3, int>{})
        return node;
    auto const replace = [&](int number) {
        auto leaf = builder_.graph[number];
        if (traits_[number].axes == 0)
            return number;
        if (leaf.code == Opcode::read)
            return read(variable(number), leaf.offset + by, leaf.kind);
        if (!leaf.inputs().empty())
            return -1;
        leaf.offset[0] += by[leaf.slot];
        return add(leaf);
    };
    return rewrite(node, replace, shifted_[{by[0], by[1], by[2]}]);
}

int Expressions::rewrite(int node, std::function<int(int)> const& replace, std::unordered_map<int, int>& made) {
    if (node < 0)
        return node;
    if (auto const found = made.find(node); found != made.end())
        return found->second;
    int result = replace(node);
    if (auto const old = builder_.graph[node]; result < 0 && !old.inputs().empty() && old.kind != Kind::invariant) {
        int const a = rewrite(old.operands[0], replace, made);
        int const b = rewrite(old.operands[1], replace, made);
        int const c = rewrite(old.operands[2], replace, made);
        result = old.code == Opcode::convert ? convert(old.kind, a) : apply(old.code, a, b, c);
    }
    return made[node] = result < 0 ? node : result;
}

std::vector<int> Expressions::needed_by(std::vector<int> const& roots, std::function<bool(int)> const& stops) const {
    std::vector<int> order;
    std::unordered_set<int> seen;
    auto const visit = [&](auto const& self, int node) -> void {
        if (!seen.insert(node).second)
            return;
        if (!stops || !stops(node))
            for (int const operand : builder_.graph[node].inputs())
                self(self, operand);
        order.push_back(node);
    };
    for (int const root : roots)
        visit(visit, root);
    return order;
}

} // namespace suri::detail::autodiff
