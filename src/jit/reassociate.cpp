#include <suri/ir/builder.hpp>
#include <suri/jit/generate.hpp>

#include <algorithm>

namespace suri::detail::jit {
namespace {

/// Rebuilds each tree of sums, and of products, whose inner results nothing else uses.
class Reassociation {
public:
    Reassociation(Graph const& from, Arithmetic const& arithmetic)
        : from_(from), uses_(from.uses()), made_(from.size(), -1), to_({arithmetic}) {}

    Graph run() {
        for (auto const& [slot, node, is_rate] : from_.outputs) {
            int const made = make(node);
            to_.graph.outputs.push_back({slot, made, is_rate});
        }
        return std::move(to_.graph);
    }

private:
    /// ± a b, or ± a if there is no b.
    struct Summand {
        int a;
        int b;
        bool is_negative;
    };

    bool is_varying_real(int node) const {
        return from_[node].kind == Kind::real && from_[node].known == Known::at_each_point;
    }

    static bool is_sum(Opcode code) {
        return code == Opcode::add || code == Opcode::subtract || info_of(code).group == OperationClass::fused;
    }

    bool is_product(int node) const {
        return from_[node].code == Opcode::multiply ||
               (from_[node].code == Opcode::divide && !is_varying_real(from_[node].operands[1]));
    }

    int make(int number) {
        if (number < 0 || made_[number] >= 0)
            return number < 0 ? number : made_[number];
        auto const& node = from_[number];
        auto const [a, b, c] = node.operands;
        if (a < 0)
            return made_[number] = to_.graph.add(node);
        if (is_varying_real(number) && is_sum(node.code))
            return made_[number] = make_sum(number);
        if (is_varying_real(number) && is_product(number))
            return made_[number] = whole(product_of({number}, true));
        std::array const operands{make(a), make(b), make(c)};
        return made_[number] = to_.apply(node.code, node.kind, operands[0], operands[1], operands[2]);
    }

    int times(int a, int b) { return a < 0 ? b : b < 0 ? a : to_.apply(Opcode::multiply, Kind::real, a, b); }

    int whole(Summand const& term) {
        int const size = times(term.a, term.b);
        return term.is_negative ? to_.apply(Opcode::negate, Kind::real, size) : size;
    }

    /// What is the same at all points merges into one factor, which comes last.
    Summand product_of(std::vector<int> factors, bool opens_first) {
        int invariant = -1;
        std::vector<int> varying;
        for (std::size_t i = 0; i < factors.size(); ++i) {
            int const factor = factors[i];
            auto const [a, b, c] = from_[factor].operands;
            if (!is_varying_real(factor)) {
                invariant = times(invariant, make(factor));
            } else if (!is_product(factor) || (uses_[factor] > 1 && (i > 0 || !opens_first))) {
                varying.push_back(make(factor));
            } else {
                factors.push_back(a);
                if (from_[factor].code == Opcode::multiply)
                    factors.push_back(b);
                else
                    invariant =
                        times(invariant, to_.apply(Opcode::divide, Kind::real, to_.literal(Kind::real, 1), make(b)));
            }
        }
        std::ranges::sort(varying);
        if (invariant >= 0)
            varying.push_back(invariant);
        int first = -1;
        for (std::size_t i = 0; i + 1 < varying.size(); ++i)
            first = times(first, varying[i]);
        return first < 0 ? Summand{varying.back(), -1, false} : Summand{first, varying.back(), false};
    }

    void collect(int number, bool is_negative, bool is_top, std::vector<Summand>& terms) {
        auto const& node = from_[number];
        auto const [a, b, c] = node.operands;
        auto const add_product = [&](std::vector<int> const& factors, bool negative) {
            terms.push_back(product_of(factors, false));
            terms.back().is_negative = negative;
        };
        if (!is_varying_real(number) || (uses_[number] > 1 && !is_top) ||
            (!is_sum(node.code) && node.code != Opcode::negate))
            return add_product({number}, is_negative);
        if (node.code == Opcode::negate)
            return collect(a, !is_negative, false, terms);
        if (node.code == Opcode::mul_add || node.code == Opcode::mul_subtract) {
            collect(c, is_negative != (node.code == Opcode::mul_subtract), false, terms);
            return add_product({a, b}, is_negative);
        }
        collect(a, is_negative, false, terms);
        if (node.code == Opcode::subtract_mul)
            return add_product({b, c}, !is_negative);
        collect(b, is_negative != (node.code == Opcode::subtract), false, terms);
    }

    int make_sum(int number) {
        std::vector<Summand> terms;
        collect(number, false, true, terms);
        // What is the same everywhere is added up once. A term without a product is the best start.
        auto const rank = [&](Summand const& term) {
            return std::tuple(to_.graph[term.a].known, term.b >= 0, term.is_negative, greater(term.a, term.b), term.a);
        };
        std::ranges::sort(terms, {}, rank);
        int sum = whole(terms[0]);
        for (auto const& [a, b, is_negative] : std::span(terms).subspan(1))
            sum = b < 0 ? to_.apply(is_negative ? Opcode::subtract : Opcode::add, Kind::real, sum, a)
                        : to_.apply(is_negative ? Opcode::subtract_mul : Opcode::add_mul, Kind::real, sum, a, b);
        return sum;
    }

    Graph const& from_;
    Table<int> uses_;
    Table<int> made_;
    Builder to_;
};

} // namespace

Graph reassociate(Graph const& graph, Arithmetic const& arithmetic) {
    return Reassociation(graph, arithmetic).run();
}

} // namespace suri::detail::jit
