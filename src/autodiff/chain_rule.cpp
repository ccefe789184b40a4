// Applies the derivatives in the table of operations, and keeps constant factors and guards out of the result.
#include "chain_rule.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace suri::detail::autodiff {
namespace {

/// Stands for a derivative that is `factor` times `node` where `guard` holds, and zero elsewhere. The factor and the
/// guard are kept out of the expression for as long as possible, so that those of many terms can be merged.
struct Scaled {
    double factor = 1;
    NodeId node = Expressions::zero;
    NodeId guard = NodeId::none;
};

class ChainRule {
public:
    explicit ChainRule(Expressions& expressions) : expressions_(expressions) {}

    NodeId node_for(Scaled t) {
        t = unguarded(t);
        return t.factor == -1 ? op(Opcode::negate, t.node)
                              : op(Opcode::multiply, expressions_.number(t.factor), t.node);
    }

    /// Returns the same derivative with its guard applied to its node.
    Scaled unguarded(Scaled t) {
        return t.guard == NodeId::none ? t : Scaled{t.factor, op(Opcode::select, t.guard, t.node, Expressions::zero)};
    }

    Scaled sum(std::vector<Scaled> terms) {
        std::erase_if(terms, [](Scaled term) { return term.node == Expressions::zero; });
        bool const have_one_guard =
            std::ranges::all_of(terms, [&](Scaled term) { return term.guard == terms[0].guard; });
        std::vector<Scaled> groups;
        for (auto term : terms) {
            term = have_one_guard ? term : unguarded(term);
            auto const group =
                std::ranges::find(groups, std::abs(term.factor), [](Scaled other) { return std::abs(other.factor); });
            if (group == groups.end())
                groups.push_back(term);
            else if (group->node == term.node && group->factor == term.factor)
                group->factor *= 2;
            else
                group->node = op(group->factor == term.factor ? Opcode::add : Opcode::subtract, group->node, term.node);
        }
        if (groups.size() <= 1)
            return groups.empty() ? Scaled{} : groups[0];
        NodeId total = Expressions::zero;
        for (auto const& [factor, node, guard] : groups)
            total = std::abs(factor) == 1 ? op(factor > 0 ? Opcode::add : Opcode::subtract, total, node)
                                          : op(Opcode::mul_add, expressions_.number(factor), node, total);
        return {1, total, groups[0].guard};
    }

    /// Returns `t` times the derivative of node `y` with respect to its operand `i`.
    Scaled partial(NodeId y, int i, Scaled t) {
        auto const& node = expressions_[y];
        auto const group = info_of(node.opcode).group;
        bool const is_polynomial =
            group == OperationClass::polynomial || group == OperationClass::fused ||
            group == OperationClass::conversion ||
            (node.opcode == Opcode::integer_pow && expressions_[node.operands[1]].value > 0) ||
            (node.opcode == Opcode::divide && expressions_[node.operands[1]].opcode == Opcode::literal);
        return is_polynomial ? slope(y, i, t) : unguarded(slope(y, i, unguarded(t)));
    }

private:
    /// This is the type of `t` in the table of operations.
    struct Derivative {
        Derivative operator-() const { return {rule, minus(t)}; }
        Derivative operator+(Derivative other) const { return {rule, rule->sum({t, other.t})}; }
        Derivative operator*(Expression factor) const { return {rule, rule->times(t, factor.node)}; }
        Derivative operator*(double factor) const { return {rule, rule->times(t, rule->expressions_.number(factor))}; }
        Derivative operator/(Expression divisor) const { return {rule, rule->over(t, divisor.node)}; }
        Derivative where(Expression condition) const { return {rule, rule->only(t, condition.node, true)}; }
        Derivative unless(Expression condition) const { return {rule, rule->only(t, condition.node, false)}; }

        ChainRule* rule;
        Scaled t;
    };

    Scaled slope(NodeId result, int i, Scaled given) {
        auto const node = expressions_[result];
        Expression const y{&expressions_, result};
        Expression const a{&expressions_, node.operands[0]};
        Expression const b{&expressions_, node.operands[1]};
        Expression const c{&expressions_, node.operands[2]};
        Derivative const t{this, given};
        switch (node.opcode) {
            // NOLINTBEGIN(bugprone-branch-clone): the rows of the table are independent.
#define SURI_OPERATION(name, arity, group, cost, pack_form, text, derivative)                                          \
    case Opcode::name:                                                                                                 \
        return (derivative).t;
            SURI_OPERATIONS
#undef SURI_OPERATION
            // NOLINTEND(bugprone-branch-clone)
        default: // Only a conversion has operands and is not in the table.
            return given;
        }
    }

    NodeId op(Opcode opcode, NodeId a, NodeId b = NodeId::none, NodeId c = NodeId::none) {
        return expressions_.apply(opcode, a, b, c);
    }

    static Scaled minus(Scaled t) { return {-t.factor, t.node, t.guard}; }

    Scaled only(Scaled t, NodeId condition, bool holds) {
        t = unguarded(t);
        return {t.factor,
                op(Opcode::select, condition, holds ? t.node : Expressions::zero, holds ? Expressions::zero : t.node)};
    }

    /// Zero times anything is zero, so that neither a branch that is not taken nor a point that is not computed can
    /// give a NaN. One guard serves a whole polynomial, whose value is finite only if all of its parts are.
    Scaled times(Scaled t, NodeId p) {
        if (expressions_[p].opcode != Opcode::literal || !std::isfinite(expressions_[p].value))
            return {t.factor, op(Opcode::multiply, t.node, p),
                    t.guard != NodeId::none ? t.guard : op(Opcode::not_equal, t.node, Expressions::zero)};
        if (p == Expressions::zero)
            return {};
        // A pending factor that is far from 1 could take the rest of the expression out of a float's range.
        t.factor *= expressions_[p].value;
        return std::abs(std::log10(std::abs(t.factor))) < 15
                   ? t
                   : Scaled{1, op(Opcode::multiply, expressions_.number(t.factor), t.node), t.guard};
    }

    Scaled over(Scaled t, NodeId p) {
        if (expressions_[p].opcode == Opcode::literal)
            return times(t, expressions_.number(1 / expressions_[p].value));
        t = unguarded(t);
        return {t.factor, op(Opcode::divide, t.node, p), op(Opcode::not_equal, t.node, Expressions::zero)};
    }

    Expressions& expressions_;
};

std::vector<NodeId> real_parts_of(Expressions const& expressions, std::vector<NodeId> const& roots) {
    auto const is_flat = [&](NodeId node) {
        auto const& it = expressions[node];
        return it.kind == Kind::integer || info_of(it.opcode).yields_condition() || it.opcode == Opcode::literal;
    };
    auto nodes = expressions.needed_by(roots, is_flat);
    std::erase_if(nodes, is_flat);
    return nodes;
}

} // namespace

std::vector<Variable> sources_of(Expressions const& expressions, NodeId value) {
    std::vector<Variable> sources;
    std::unordered_set<int> seen;
    for (NodeId const node : real_parts_of(expressions, {value}))
        if (is_variable(expressions[node]) && seen.insert(expressions[node].slot).second)
            sources.push_back(expressions.variable(node));
    return sources;
}

NodeId push_forward(Expressions& expressions, NodeId value, std::function<NodeId(NodeId)> const& of_leaf) {
    ChainRule rule(expressions);
    std::unordered_map<NodeId, Scaled> derivatives;
    for (NodeId const id : real_parts_of(expressions, {value})) {
        auto const node = expressions[id];
        std::vector<Scaled> terms;
        if (is_variable(expressions[id]))
            terms.push_back({1, of_leaf(id)});
        for (int i = 0; NodeId const operand : node.inputs()) {
            if (auto const t = derivatives[operand]; t.node != Expressions::zero)
                terms.push_back(rule.partial(id, i, t));
            ++i;
        }
        derivatives[id] = rule.sum(terms);
    }
    return rule.node_for(derivatives[value]);
}

// A member of a family has at one point the value that another member has at a neighbour. So a family's seeds are
// shifted to one member, and go through its operation only once.
std::vector<Seed> pull_back(Expressions& expressions, std::vector<Seed> const& seeds,
                            std::function<bool(Variable const&)> const& wanted) {
    ChainRule rule(expressions);
    std::vector<NodeId> roots(seeds.size());
    std::ranges::transform(seeds, roots.begin(), &Seed::node);
    std::unordered_set<NodeId> varying;
    for (NodeId const node : real_parts_of(expressions, roots))
        if (is_variable(expressions[node]) ? wanted(expressions.variable(node))
                                           : std::ranges::any_of(expressions[node].inputs(), [&](NodeId operand) {
                                                 return varying.contains(operand);
                                             }))
            varying.insert(node);

    std::map<FamilyId, std::map<NodeId, std::vector<Scaled>>, std::greater<>> waiting;
    for (auto const& [node, derivative] : seeds)
        if (varying.contains(node))
            waiting[expressions.placement(node).family][node].push_back({1, derivative});

    std::vector<Seed> results;
    while (!waiting.empty()) {
        auto const members = std::move(waiting.extract(waiting.begin()).mapped());
        NodeId chosen = members.begin()->first;
        if (is_variable(expressions[chosen]))
            chosen = expressions.read(expressions.variable(chosen));
        std::vector<Scaled> terms;
        for (auto const& [member, its_terms] : members) {
            auto const t =
                members.size() == 1 && member == chosen ? rule.sum(its_terms) : rule.unguarded(rule.sum(its_terms));
            terms.push_back(
                {t.factor,
                 expressions.shift(t.node, expressions.placement(chosen).anchor - expressions.placement(member).anchor),
                 t.guard});
        }
        auto const total = rule.sum(terms);
        if (total.node == Expressions::zero)
            continue;
        if (is_variable(expressions[chosen]))
            results.push_back({chosen, rule.node_for(total)});
        auto const node = expressions[chosen];
        for (int i = 0; NodeId const operand : node.inputs()) {
            if (varying.contains(operand)) {
                auto const term = rule.partial(chosen, i, total);
                waiting[expressions.placement(operand).family][operand].push_back(term);
            }
            ++i;
        }
    }
    return results;
}

} // namespace suri::detail::autodiff
