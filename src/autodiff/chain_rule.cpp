#include "chain_rule.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

namespace suri::detail::autodiff {
namespace {

/// A derivative of `factor` times `node`, where the `guard` holds, and of zero elsewhere. The factor and the
/// guard are kept out of the expression for as long as possible, so that those of many terms can be merged into one.
struct Scaled {
    double factor = 1;
    int node = Expressions::zero;
    int guard = -1;
};

class ChainRule {
public:
    explicit ChainRule(Expressions& expressions) : expressions_(expressions) {}

    int plain(Scaled t) {
        t = settled(t);
        return t.factor == -1 ? op(Opcode::negate, t.node)
                              : op(Opcode::multiply, expressions_.number(t.factor), t.node);
    }

    /// With no guard.
    Scaled settled(Scaled t) {
        return t.guard < 0 ? t : Scaled{t.factor, op(Opcode::select, t.guard, t.node, Expressions::zero)};
    }

    Scaled sum(std::vector<Scaled> terms) {
        std::erase_if(terms, [](Scaled term) { return term.node == Expressions::zero; });
        bool const have_one_guard =
            std::ranges::all_of(terms, [&](Scaled term) { return term.guard == terms[0].guard; });
        std::vector<Scaled> groups;
        for (auto term : terms) {
            term = have_one_guard ? term : settled(term);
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
        int total = Expressions::zero;
        for (auto const& [factor, node, guard] : groups)
            total = std::abs(factor) == 1 ? op(factor > 0 ? Opcode::add : Opcode::subtract, total, node)
                                          : op(Opcode::mul_add, expressions_.number(factor), node, total);
        return {1, total, groups[0].guard};
    }

    /// `t` times the derivative of node `y` with respect to its operand `i`.
    Scaled partial(int y, int i, Scaled t) {
        auto const& node = expressions_[y];
        auto const group = info_of(node.code).group;
        bool const is_polynomial =
            group == OperationClass::polynomial || group == OperationClass::fused ||
            group == OperationClass::conversion ||
            (node.code == Opcode::integer_pow && expressions_[node.operands[1]].value > 0) ||
            (node.code == Opcode::divide && expressions_[node.operands[1]].code == Opcode::literal);
        return is_polynomial ? slope(y, i, t) : settled(slope(y, i, settled(t)));
    }

private:
    /// The `t` of the derivatives in the table of operations.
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

    Scaled slope(int result, int i, Scaled given) {
        auto const node = expressions_[result];
        Expression const y{&expressions_, result};
        Expression const a{&expressions_, node.operands[0]};
        Expression const b{&expressions_, node.operands[1]};
        Expression const c{&expressions_, node.operands[2]};
        Derivative const t{this, given};
        switch (node.code) {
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

    int op(Opcode code, int a, int b = -1, int c = -1) { return expressions_.apply(code, a, b, c); }

    static Scaled minus(Scaled t) { return {-t.factor, t.node, t.guard}; }

    Scaled only(Scaled t, int condition, bool holds) {
        t = settled(t);
        return {t.factor,
                op(Opcode::select, condition, holds ? t.node : Expressions::zero, holds ? Expressions::zero : t.node)};
    }

    /// Zero times anything is zero, so that neither a branch that is not taken nor a point that is not computed can
    /// give a NaN. One guard serves a whole polynomial, whose value is finite only if all of its parts are.
    Scaled times(Scaled t, int p) {
        if (expressions_[p].code != Opcode::literal || !std::isfinite(expressions_[p].value))
            return {t.factor, op(Opcode::multiply, t.node, p),
                    t.guard >= 0 ? t.guard : op(Opcode::not_equal, t.node, Expressions::zero)};
        if (p == Expressions::zero)
            return {};
        // Far from 1, a factor that waits could take the rest out of a float's range.
        t.factor *= expressions_[p].value;
        return std::abs(std::log10(std::abs(t.factor))) < 15
                   ? t
                   : Scaled{1, op(Opcode::multiply, expressions_.number(t.factor), t.node), t.guard};
    }

    Scaled over(Scaled t, int p) {
        if (expressions_[p].code == Opcode::literal)
            return times(t, expressions_.number(1 / expressions_[p].value));
        t = settled(t);
        return {t.factor, op(Opcode::divide, t.node, p), op(Opcode::not_equal, t.node, Expressions::zero)};
    }

    Expressions& expressions_;
};

std::vector<int> real_parts_of(Expressions const& expressions, std::vector<int> const& roots) {
    auto const is_flat = [&](int node) {
        auto const& it = expressions[node];
        return it.kind == Kind::integer || info_of(it.code).yields_condition() || it.code == Opcode::literal;
    };
    auto nodes = expressions.needed_by(roots, is_flat);
    std::erase_if(nodes, is_flat);
    return nodes;
}

} // namespace

std::vector<Variable> sources_of(Expressions const& expressions, int value) {
    std::vector<Variable> sources;
    std::unordered_set<int> seen;
    for (int const node : real_parts_of(expressions, {value}))
        if (expressions.is_variable(node) && seen.insert(expressions[node].slot).second)
            sources.push_back(expressions.variable(node));
    return sources;
}

int push_forward(Expressions& expressions, int value, std::function<int(int)> const& of_leaf) {
    ChainRule rule(expressions);
    std::unordered_map<int, Scaled> derivatives;
    for (int const number : real_parts_of(expressions, {value})) {
        auto const node = expressions[number];
        std::vector<Scaled> terms;
        if (expressions.is_variable(number))
            terms.push_back({1, of_leaf(number)});
        for (int i = 0; int const operand : node.inputs()) {
            if (auto const t = derivatives[operand]; t.node != Expressions::zero)
                terms.push_back(rule.partial(number, i, t));
            ++i;
        }
        derivatives[number] = rule.sum(terms);
    }
    return rule.plain(derivatives[value]);
}

// An expression at a neighbour is that neighbour's own. So a family's seeds are gathered at one member, and go through
// its operation once.
std::vector<Seed> pull_back(Expressions& expressions, std::vector<Seed> const& seeds,
                            std::function<bool(Variable const&)> const& wanted) {
    ChainRule rule(expressions);
    std::vector<int> roots(seeds.size());
    std::ranges::transform(seeds, roots.begin(), &Seed::node);
    std::unordered_set<int> varying;
    for (int const node : real_parts_of(expressions, roots))
        if (expressions.is_variable(node) ? wanted(expressions.variable(node))
                                          : std::ranges::any_of(expressions[node].inputs(),
                                                                [&](int operand) { return varying.contains(operand); }))
            varying.insert(node);

    std::map<int, std::map<int, std::vector<Scaled>>, std::greater<>> waiting; // by family, then by member
    for (auto const& [node, derivative] : seeds)
        if (varying.contains(node))
            waiting[expressions.traits(node).family][node].push_back({1, derivative});

    std::vector<Seed> results;
    while (!waiting.empty()) {
        auto const members = std::move(waiting.extract(waiting.begin()).mapped());
        int chosen = members.begin()->first;
        if (expressions.is_variable(chosen))
            chosen = expressions.read(expressions.variable(chosen));
        std::vector<Scaled> terms;
        for (auto const& [member, its_terms] : members) {
            auto const t =
                members.size() == 1 && member == chosen ? rule.sum(its_terms) : rule.settled(rule.sum(its_terms));
            terms.push_back(
                {t.factor,
                 expressions.shift(t.node, expressions.traits(chosen).anchor - expressions.traits(member).anchor),
                 t.guard});
        }
        auto const total = rule.sum(terms);
        if (total.node == Expressions::zero)
            continue;
        if (expressions.is_variable(chosen))
            results.push_back({chosen, rule.plain(total)});
        auto const node = expressions[chosen];
        for (int i = 0; int const operand : node.inputs()) {
            if (varying.contains(operand)) {
                auto const term = rule.partial(chosen, i, total);
                waiting[expressions.traits(operand).family][operand].push_back(term);
            }
            ++i;
        }
    }
    return results;
}

} // namespace suri::detail::autodiff
