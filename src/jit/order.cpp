#include "order.hpp"

#include <algorithm>
#include <numeric>

namespace suri::detail::jit {
namespace {

void find_families(Problem& problem, Table<int> const& uses) {
    constexpr int none = -1;
    constexpr int several = -2;
    auto const& graph = problem.graph;
    Table<int> field(graph.size(), none);
    Table<int> axes(graph.size());
    Table<int> parent(graph.size());
    std::iota(parent.begin(), parent.end(), 0);
    auto const root = [&](int node) {
        while (parent[node] != node)
            node = parent[node] = parent[parent[node]];
        return node;
    };
    auto const is_member = [&](int node) { return uses[node] > 0 && field[node] >= 0 && axes[node] != 0; };

    for (int number = 0; number < graph.size(); ++number) {
        auto const& node = graph[number];
        if (node.code == Opcode::read) {
            field[number] = node.slot;
            for (int axis = 0; axis < 3; ++axis)
                axes[number] |= int{node.offset[axis] != 0} << axis;
        } else if (node.code == Opcode::position || node.code == Opcode::index) {
            field[number] = several;
        }
        for (int const operand : node.inputs()) {
            axes[number] |= axes[operand];
            if (field[operand] != none)
                field[number] = field[number] == none || field[number] == field[operand] ? field[operand] : several;
        }
        for (int const operand : node.inputs())
            if (is_member(number) && is_member(operand))
                parent[root(number)] = root(operand);
    }

    Table<int> numbers(graph.size(), none);
    for (int node = 0; node < graph.size(); ++node) {
        if (!is_member(node))
            continue;
        int& family = numbers[root(node)];
        if (family == none) {
            family = problem.families.count();
            problem.families.emplace_back();
        }
        problem.family[node] = family;
        if (graph[node].code != Opcode::read)
            problem.families[family].push_back(node);
    }
    for (auto& members : problem.families) {
        std::ranges::sort(members, {}, [&](int node) { return std::pair(axes[node], node); });
        for (int const node : members)
            if (problem.is_storable(node) && std::ranges::count_if(problem.users[node], is_member) < uses[node])
                problem.derivatives.push_back(node);
    }
}

/// Goes depth first from the results. A family is computed at once, while its reads are at hand, and an operation that
/// frees a register is done as soon as it can be.
class Ordering {
public:
    enum class Guide : std::uint8_t { as_written, earliest_operand, neediest_operand };

    Ordering(Problem const& problem, Table<char> const& is_stored, Section const& section)
        : problem_(problem), is_stored_(is_stored), graph_(problem.graph), section_{section.outputs, section.stores},
          left_(graph_.size()), state_(graph_.size(), State::outside), begun_(problem.families.count()) {
        for (int const output : section.outputs) {
            roots_.push_back(graph_.outputs[output].node);
            left_[roots_.back()] += problem.in_place[output];
        }
        roots_.insert(roots_.end(), section.stores.begin(), section.stores.end());
        for (int const root : roots_)
            state_[root] = State::waiting;
        for (int node = graph_.size() - 1; node >= 0; --node) {
            if (graph_[node].is_constant())
                state_[node] = State::done;
            if (state_[node] != State::waiting)
                continue;
            for (int const operand : inputs(node)) {
                state_[operand] = State::waiting;
                ++left_[operand];
            }
        }
    }

    Section run(Guide guide) && {
        guide_ = guide;
        for (int node = 0; node < graph_.size() && guide == Guide::as_written; ++node)
            if (!inputs(node).empty() && problem_.family[node] < 0 && graph_[node].known == Known::at_each_point)
                visit(node);
        std::ranges::sort(roots_, {}, [&](int node) { return key(node); });
        for (int const root : roots_)
            visit(root);
        return std::move(section_);
    }

private:
    enum class State : std::uint8_t { outside, waiting, done };

    std::span<int const> inputs(int node) const {
        return is_stored_[node] != 0 ? std::span<int const>() : graph_[node].inputs();
    }

    /// Loads come last, right before their use.
    std::tuple<bool, int, int> key(int node) const {
        return {inputs(node).empty(), guide_ == Guide::neediest_operand ? -problem_.need[node] : 0, node};
    }

    void visit(int node) {
        if (state_[node] != State::waiting)
            return;
        if (int const family = problem_.family[node]; family >= 0 && is_stored_[node] == 0 && begun_[family] == 0) {
            begun_[family] = 1;
            for (int const member : problem_.families[family])
                if (is_stored_[member] == 0)
                    visit(member);
            return visit(node);
        }
        auto operands = graph_[node].operands;
        auto const count = std::ssize(inputs(node));
        for (auto next = operands.begin(); next != operands.begin() + count; ++next) {
            std::iter_swap(
                next, std::min_element(next, operands.begin() + count, [&](int a, int b) { return key(a) < key(b); }));
            visit(*next);
        }
        if (state_[node] == State::waiting)
            take(node);
    }

    bool frees_a_register(int node) const {
        auto const operands = inputs(node);
        if (state_[node] != State::waiting || operands.empty() ||
            std::ranges::any_of(operands, [&](int operand) { return state_[operand] != State::done; }))
            return false;
        return left_[node] == 0 || std::ranges::any_of(operands, [&](int operand) {
                   return !graph_[operand].is_constant() && left_[operand] == std::ranges::count(operands, operand);
               });
    }

    void take(int first) {
        for (std::vector candidates{first}; !candidates.empty();) {
            int const node = candidates.back();
            candidates.pop_back();
            if (node != first ? !frees_a_register(node) : state_[node] == State::done)
                continue;
            state_[node] = State::done;
            for (int const operand : inputs(node)) {
                if (graph_[operand].is_constant())
                    continue;
                if (--left_[operand] == 0)
                    live_ -= problem_.words(operand);
                else if (left_[operand] <= 2)
                    candidates.insert(candidates.end(), problem_.users[operand].begin(), problem_.users[operand].end());
            }
            section_.peak = greater(section_.peak, live_ + problem_.words(node));
            live_ += left_[node] > 0 ? problem_.words(node) : 0;
            section_.steps.push_back(node);
            section_.live.push_back(live_);
            section_.operations += inputs(node).empty() ? 0 : 1;
            if (is_stored_[node] != 0)
                section_.loads.push_back(node);
            candidates.insert(candidates.end(), problem_.users[node].rbegin(), problem_.users[node].rend());
        }
    }

    Problem const& problem_;
    Table<char> const& is_stored_;
    Graph const& graph_;
    Section section_;
    Guide guide_{};
    std::vector<int> roots_;
    Table<int> left_; ///< uses
    Table<State> state_;
    Table<char> begun_;
    int live_ = 0;
};

} // namespace

Problem::Problem(Graph const& of, StageState const& for_stage, Arithmetic const& in)
    : graph(of), stage(for_stage), arithmetic(in), users(of.size()), family(of.size(), -1), need(of.size()) {
    auto const uses = graph.uses();
    std::vector<FieldState const*> read;
    for (int number = 0; number < graph.size(); ++number) {
        auto const& node = graph[number];
        if (uses[number] == 0 || node.is_constant())
            continue;
        if (node.code == Opcode::read)
            read.push_back(&*argument_at(stage, node.slot).field);
        for (int const operand : node.inputs()) {
            users[operand].push_back(number);
            need[number] = need[operand] == need[number] ? need[number] + 1 : greater(need[number], need[operand]);
        }
        need[number] = greater(need[number], 1);
    }
    find_families(*this, uses);
    for (auto const& [slot, node, is_rate] : graph.outputs) {
        auto const& argument = argument_at(stage, slot);
        in_place.push_back(!is_rate && argument.target == 0 && std::ranges::count(read, &*argument.field) > 0 ? 1 : 0);
    }
}

int Problem::words(int node) const {
    auto const kind = graph[node].kind;
    return kind == Kind::condition ? 0 : arithmetic.is_float(kind) ? 1 : 2;
}

void order(Problem const& problem, Table<char> const& is_stored, Section& section) {
    using enum Ordering::Guide;
    Ordering const start(problem, is_stored, section);
    section = Ordering(start).run(as_written);
    for (auto const guide : {earliest_operand, neediest_operand})
        if (auto other = Ordering(start).run(guide); other.peak < section.peak)
            section = std::move(other);
}

} // namespace suri::detail::jit
