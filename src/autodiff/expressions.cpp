#include "expressions.hpp"

#include <suri/core/float_mode.hpp>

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
    for (int node = 0; node < graph_.size(); ++node)
        noted(node);
}

int Expressions::literal(Kind kind, double value) {
    return noted(graph_.literal(kind == Kind::uniform ? Kind::real : kind, value == 0 ? 0 : value));
}

int Expressions::integer(Index value) {
    return noted(graph_.integer(value));
}

int Expressions::read(Variable const& variable, Vec<3, int> const& offset, Kind kind) {
    auto found = std::ranges::find_if(variables_, [&](Variable const& other) {
        return other.of == variable.of && other.buffer == variable.buffer && other.box == variable.box &&
               other.outside == variable.outside && other.is_frozen == variable.is_frozen &&
               other.as_itself == variable.as_itself;
    });
    if (found == variables_.end())
        found = variables_.insert(found, variable);
    Node node{.code = variable.of.scalar ? Code::number : Code::read,
              .kind = variable.of.scalar ? Kind::uniform : kind,
              .slot = static_cast<int>(found - variables_.begin())};
    for (int axis = 0; axis < 3 && !variable.of.scalar; ++axis)
        node.offset[axis] = !variable.of.field || spans(variable.of.field->location, axis) ? offset[axis] : 0;
    return add(node);
}

int Expressions::place(Node const& leaf) {
    return add({.code = leaf.code, .kind = leaf.kind, .slot = leaf.slot, .offset = leaf.offset});
}

int Expressions::convert(Kind kind, int value) {
    return graph_[value].kind == kind ? value : folded({Code::convert, kind, {value, -1, -1}});
}

int Expressions::apply(Code code, int a, int b, int c) {
    for (int* const operand : {&a, &b, &c})
        if (*operand >= 0 && graph_[*operand].code == Code::literal && graph_[*operand].kind == Kind::uniform)
            *operand = number(graph_[*operand].value);
    if (int const simpler = simplified(code, a, b, c); simpler >= 0)
        return simpler;
    Node node{code,
              code == Code::select ? Kind::real
              : code >= Code::less ? Kind::condition
                                   : graph_[a].kind,
              {a, b, c}};
    auto const is_uniform = [&](int operand) { return graph_[operand].kind == Kind::uniform; };
    if (code < Code::less && std::ranges::any_of(node.inputs(), is_uniform) &&
        std::ranges::all_of(
            node.inputs(), [&](int operand) { return is_uniform(operand) || graph_[operand].code == Code::literal; }))
        return apply_uniform(code, a, b, c);
    node.kind = node.kind == Kind::uniform ? Kind::real : node.kind;
    for (int& operand : node.operands)
        operand = operand >= 0 && is_uniform(operand) ? convert(Kind::real, operand) : operand;
    return folded(node);
}

int Expressions::apply_uniform(Code code, int a, int b, int c) {
    int const simpler = simplified(code, a, b, c);
    return simpler >= 0 ? simpler : folded({code, Kind::uniform, {a, b, c}});
}

int Expressions::weighted(int weight, int value) {
    return apply(Code::select, apply(Code::not_equal, weight, zero), apply(Code::multiply, weight, value), zero);
}

int Expressions::inside(Box<3> const& box) {
    return apply(Code::not_equal, read({.box = box, .outside = Variable::Outside::masked}), zero);
}

int Expressions::simplified(Code code, int a, int b, int c) {
    using enum Code;
    switch (code) {
    case negate:
        return graph_[a].code == negate ? graph_[a].operands[0] : -1;
    case Code::add:
        return is(a, 0) ? b : is(b, 0) ? a : -1;
    case subtract:
        return is(b, 0) ? a : is(a, 0) ? apply(negate, b) : -1;
    case multiply:
        return is(a, 1) || is(b, 0) ? b : is(b, 1) || is(a, 0) ? a : -1;
    case divide:
        return is(a, 0) || is(b, 1) ? a : -1;
    case mul_add:
        return is(a, 0) || is(b, 0) ? c : is(c, 0) ? apply(multiply, a, b) : -1;
    case whole_pow:
        return is(b, 1) ? a : is(b, 0) ? this->number(1) : -1;
    default:
        return graph_.decided(code, a, b, c);
    }
}

int Expressions::folded(Node node) {
    auto const is_literal = [&](int operand) { return operand >= 0 && graph_[operand].code == Code::literal; };
    if (!std::ranges::all_of(node.inputs(), is_literal)) {
        for (int& operand : node.operands)
            if (node.kind == Kind::uniform && is_literal(operand))
                operand = noted(graph_.literal(Kind::uniform, graph_[operand].value));
        return add(node);
    }
    HeldTraps const result_may_go_unused;
    double values[3]{};
    for (int i = 0; int const operand : node.inputs())
        values[i++] = bit_cast<double>(graph_[operand].bits);
    Instruction instruction{};
    instruction.code = node.code;
    instruction.kind = node.kind;
    instruction.takes = graph_[node.operands[0]].kind;
    double result = 0;
    operate<1>(instruction, {&result, {values, values + 1, values + 2}, 1}, symbolic::Operations{});
    return node.kind == Kind::whole ? integer(bit_cast<Index>(result)) : literal(node.kind, result);
}

int Expressions::add(Node const& node) {
    return noted(graph_.add(node));
}

Traits Expressions::traits_of_leaf(Node const& node) const {
    Traits traits;
    if (node.code == Code::literal && node.kind == Kind::real && node.value == 0)
        return {.vanishes = true, .box = {}};
    if (node.code == Code::position || node.code == Code::index) {
        traits.axes = 1U << node.slot;
        traits.anchor[node.slot] = node.offset[0];
    } else if (node.code == Code::read) {
        auto const& variable = variables_[node.slot];
        traits.axes = variable.of.field ? ~static_cast<unsigned>(bits_of(variable.of.field->location)) >> 3U & 7U : 7U;
        traits.anchor = node.offset;
        traits.vanishes = variable.outside != Variable::Outside::unused;
        traits.box = unbounded(*grid, moved(variable.box, 0 - Vec<3>(node.offset)));
    }
    return traits;
}

void Expressions::bound(Node const& node, Traits& traits) const {
    using enum Code;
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
    else if (node.code == Code::add || node.code == subtract)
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

int Expressions::noted(int number) {
    if (number < traits_.count())
        return number;
    auto const& node = graph_[number];
    auto traits = traits_of_leaf(node);
    std::array<Index, 14> key{static_cast<int>(node.code) * 4 + static_cast<int>(node.kind), node.slot, node.bits,
                              node.code == Code::position ? node.offset[1] : 0};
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
    return number;
}

int Expressions::shift(int node, Vec<3, int> const& by) {
    if (by == Vec<3, int>{})
        return node;
    auto const replace = [&](int number) {
        auto leaf = graph_[number];
        if (traits_[number].axes == 0)
            return number;
        if (leaf.code == Code::read)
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
    if (auto const old = graph_[node]; result < 0 && !old.inputs().empty() && old.kind != Kind::uniform) {
        int const a = rewrite(old.operands[0], replace, made);
        int const b = rewrite(old.operands[1], replace, made);
        int const c = rewrite(old.operands[2], replace, made);
        result = old.code == Code::convert ? convert(old.kind, a) : apply(old.code, a, b, c);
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
            for (int const operand : graph_[node].inputs())
                self(self, operand);
        order.push_back(node);
    };
    for (int const root : roots)
        visit(visit, root);
    return order;
}

} // namespace suri::detail::autodiff
