// An optional step after specialisation, which reorders sums and products to save operations.
#include <suri/ir/builder.hpp>
#include <suri/jit/generate.hpp>

#include <algorithm>

namespace suri::detail::jit {
namespace {

/// Rebuilds each tree of sums, and of products, whose inner results nothing else uses.
class Reassociation {
public:
    Reassociation(Graph const& from, Arithmetic const& arithmetic)
        : from_(from), uses_(from.uses()), made_(from.size(), NodeId::none), to_({arithmetic}) {}

    Graph run() {
        for (auto const& [slot, node, is_rate] : from_.outputs) {
            NodeId const made = make(node);
            to_.graph.outputs.push_back({slot, made, is_rate});
        }
        return std::move(to_.graph);
    }

private:
    /// Stands for ± a b, or for ± a if there is no b.
    struct Summand {
        NodeId a;
        NodeId b;
        bool is_negative;
    };

    bool is_varying_real(NodeId node) const {
        return from_[node].kind == Kind::real && from_[node].known == Known::at_each_point;
    }

    static bool is_sum(Opcode opcode) {
        return opcode == Opcode::add || opcode == Opcode::subtract || info_of(opcode).group == OperationClass::fused;
    }

    bool is_product(NodeId node) const {
        return from_[node].opcode == Opcode::multiply ||
               (from_[node].opcode == Opcode::divide && !is_varying_real(from_[node].operands[1]));
    }

    NodeId make(NodeId id) {
        if (id == NodeId::none || made_[id] != NodeId::none)
            return id == NodeId::none ? id : made_[id];
        auto const& node = from_[id];
        auto const [a, b, c] = node.operands;
        if (a == NodeId::none)
            return made_[id] = to_.graph.add(node);
        if (is_varying_real(id) && is_sum(node.opcode))
            return made_[id] = make_sum(id);
        if (is_varying_real(id) && is_product(id))
            return made_[id] = node_for(product_of({id}, true));
        std::array const operands{make(a), make(b), make(c)};
        return made_[id] = to_.apply(node.opcode, node.kind, operands[0], operands[1], operands[2]);
    }

    NodeId times(NodeId a, NodeId b) {
        return a == NodeId::none ? b : b == NodeId::none ? a : to_.apply(Opcode::multiply, Kind::real, a, b);
    }

    NodeId node_for(Summand const& term) {
        NodeId const size = times(term.a, term.b);
        return term.is_negative ? to_.apply(Opcode::negate, Kind::real, size) : size;
    }

    /// Merges the factors that are the same at all points into one, which comes last.
    Summand product_of(std::vector<NodeId> factors, bool opens_first) {
        NodeId invariant = NodeId::none;
        std::vector<NodeId> varying;
        for (std::size_t i = 0; i < factors.size(); ++i) {
            NodeId const factor = factors[i];
            auto const [a, b, c] = from_[factor].operands;
            if (!is_varying_real(factor)) {
                invariant = times(invariant, make(factor));
            } else if (!is_product(factor) || (uses_[factor] > 1 && (i > 0 || !opens_first))) {
                varying.push_back(make(factor));
            } else {
                factors.push_back(a);
                if (from_[factor].opcode == Opcode::multiply)
                    factors.push_back(b);
                else
                    invariant =
                        times(invariant, to_.apply(Opcode::divide, Kind::real, to_.literal(Kind::real, 1), make(b)));
            }
        }
        std::ranges::sort(varying);
        if (invariant != NodeId::none)
            varying.push_back(invariant);
        NodeId first = NodeId::none;
        for (std::size_t i = 0; i + 1 < varying.size(); ++i)
            first = times(first, varying[i]);
        return first == NodeId::none ? Summand{varying.back(), NodeId::none, false}
                                     : Summand{first, varying.back(), false};
    }

    void collect(NodeId id, bool is_negative, bool is_top, std::vector<Summand>& terms) {
        auto const& node = from_[id];
        auto const [a, b, c] = node.operands;
        auto const add_product = [&](std::vector<NodeId> const& factors, bool negative) {
            terms.push_back(product_of(factors, false));
            terms.back().is_negative = negative;
        };
        if (!is_varying_real(id) || (uses_[id] > 1 && !is_top) ||
            (!is_sum(node.opcode) && node.opcode != Opcode::negate))
            return add_product({id}, is_negative);
        if (node.opcode == Opcode::negate)
            return collect(a, !is_negative, false, terms);
        if (node.opcode == Opcode::mul_add || node.opcode == Opcode::mul_subtract) {
            collect(c, is_negative != (node.opcode == Opcode::mul_subtract), false, terms);
            return add_product({a, b}, is_negative);
        }
        collect(a, is_negative, false, terms);
        if (node.opcode == Opcode::subtract_mul)
            return add_product({b, c}, !is_negative);
        collect(b, is_negative != (node.opcode == Opcode::subtract), false, terms);
    }

    NodeId make_sum(NodeId id) {
        std::vector<Summand> terms;
        collect(id, false, true, terms);
        // The terms that are the same at all points come first, so they are added up only once. A term without a
        // product is the best start.
        auto const sort_key = [&](Summand const& term) {
            return std::tuple(to_.graph[term.a].known, term.b != NodeId::none, term.is_negative,
                              std::max(term.a, term.b), term.a);
        };
        std::ranges::sort(terms, {}, sort_key);
        NodeId sum = node_for(terms[0]);
        for (auto const& [a, b, is_negative] : std::span(terms).subspan(1))
            sum = b == NodeId::none
                      ? to_.apply(is_negative ? Opcode::subtract : Opcode::add, Kind::real, sum, a)
                      : to_.apply(is_negative ? Opcode::subtract_mul : Opcode::add_mul, Kind::real, sum, a, b);
        return sum;
    }

    Graph const& from_;
    NodeTable<int> uses_;
    NodeTable<NodeId> made_;
    Builder to_;
};

} // namespace

Graph reassociate(Graph const& graph, Arithmetic const& arithmetic) {
    return Reassociation(graph, arithmetic).run();
}

} // namespace suri::detail::jit
