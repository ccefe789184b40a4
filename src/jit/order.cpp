// Analyses a graph, and orders the nodes of a section so that few values are live at once.
#include "order.hpp"

#include <algorithm>

namespace suri::detail::jit {
namespace {

void find_clusters(GraphAnalysis& analysis, NodeTable<int> const& uses) {
    constexpr int none = -1;
    constexpr int several = -2;
    auto const& graph = analysis.graph;
    NodeTable<int> field(graph.size(), none);
    NodeTable<int> axes(graph.size());
    NodeTable<NodeId> parent(graph.size()); // This is a union-find forest.
    std::ranges::copy(graph.nodes(), parent.begin());
    auto const root = [&](NodeId node) {
        while (parent[node] != node)
            node = parent[node] = parent[parent[node]];
        return node;
    };
    auto const is_member = [&](NodeId node) { return uses[node] > 0 && field[node] >= 0 && axes[node] != 0; };

    for (NodeId const id : graph.nodes()) {
        auto const& node = graph[id];
        if (node.opcode == Opcode::read) {
            field[id] = node.slot;
            for (int axis = 0; axis < 3; ++axis)
                axes[id] |= int{node.offset[axis] != 0} << axis;
        } else if (node.opcode == Opcode::position || node.opcode == Opcode::index) {
            field[id] = several;
        }
        for (NodeId const operand : node.inputs()) {
            axes[id] |= axes[operand];
            if (field[operand] != none)
                field[id] = field[id] == none || field[id] == field[operand] ? field[operand] : several;
        }
        for (NodeId const operand : node.inputs())
            if (is_member(id) && is_member(operand))
                parent[root(id)] = root(operand);
    }

    NodeTable<ClusterId> cluster_of_root(graph.size(), ClusterId::none);
    for (NodeId const node : graph.nodes()) {
        if (!is_member(node))
            continue;
        auto& cluster = cluster_of_root[root(node)];
        if (cluster == ClusterId::none) {
            cluster = analysis.clusters.next_id();
            analysis.clusters.emplace_back();
        }
        analysis.cluster[node] = cluster;
        if (graph[node].opcode != Opcode::read)
            analysis.clusters[cluster].push_back(node);
    }
    for (auto& members : analysis.clusters) {
        std::ranges::sort(members, {}, [&](NodeId node) { return std::pair(axes[node], node); });
        for (NodeId const node : members)
            if (analysis.is_storable(node) && std::ranges::count_if(analysis.users[node], is_member) < uses[node])
                analysis.derivatives.push_back(node);
    }
}

/// Goes depth first from the results. A cluster is computed all at once, while its reads are in registers, and an
/// operation that frees a register is done as soon as it can be.
class Ordering {
public:
    enum class Guide : std::uint8_t { as_written, earliest_operand, neediest_operand };

    Ordering(GraphAnalysis const& analysis, NodeTable<char> const& is_stored, Section const& section)
        : analysis_(analysis), is_stored_(is_stored), graph_(analysis.graph), section_{section.outputs, section.stores},
          uses_left_(graph_.size()), state_(graph_.size(), State::outside), is_begun_(analysis.clusters.count()) {
        for (int const output : section.outputs) {
            roots_.push_back(graph_.outputs[output].node);
            uses_left_[roots_.back()] += analysis.in_place[output];
        }
        roots_.insert(roots_.end(), section.stores.begin(), section.stores.end());
        for (NodeId const root : roots_)
            state_[root] = State::waiting;
        for (NodeId const node : std::views::reverse(graph_.nodes())) {
            if (graph_[node].is_constant())
                state_[node] = State::done;
            if (state_[node] != State::waiting)
                continue;
            for (NodeId const operand : inputs(node)) {
                state_[operand] = State::waiting;
                ++uses_left_[operand];
            }
        }
    }

    Section run(Guide guide) && {
        guide_ = guide;
        if (guide == Guide::as_written)
            for (NodeId const node : graph_.nodes())
                if (!inputs(node).empty() && analysis_.cluster[node] == ClusterId::none &&
                    graph_[node].known == Known::at_each_point)
                    visit(node);
        std::ranges::sort(roots_, {}, [&](NodeId node) { return key(node); });
        for (NodeId const root : roots_)
            visit(root);
        return std::move(section_);
    }

private:
    enum class State : std::uint8_t { outside, waiting, done };

    std::span<NodeId const> inputs(NodeId node) const {
        return is_stored_[node] != 0 ? std::span<NodeId const>() : graph_[node].inputs();
    }

    /// Loads come last, right before their use.
    std::tuple<bool, int, NodeId> key(NodeId node) const {
        return {inputs(node).empty(), guide_ == Guide::neediest_operand ? -analysis_.register_need[node] : 0, node};
    }

    void visit(NodeId node) {
        if (state_[node] != State::waiting)
            return;
        if (auto const cluster = analysis_.cluster[node];
            cluster != ClusterId::none && is_stored_[node] == 0 && is_begun_[cluster] == 0) {
            is_begun_[cluster] = 1;
            for (NodeId const member : analysis_.clusters[cluster])
                if (is_stored_[member] == 0)
                    visit(member);
            return visit(node);
        }
        auto operands = graph_[node].operands;
        auto const count = std::ssize(inputs(node));
        for (auto next = operands.begin(); next != operands.begin() + count; ++next) {
            std::iter_swap(next, std::min_element(next, operands.begin() + count,
                                                  [&](NodeId a, NodeId b) { return key(a) < key(b); }));
            visit(*next);
        }
        if (state_[node] == State::waiting)
            take(node);
    }

    bool frees_a_register(NodeId node) const {
        auto const operands = inputs(node);
        if (state_[node] != State::waiting || operands.empty() ||
            std::ranges::any_of(operands, [&](NodeId operand) { return state_[operand] != State::done; }))
            return false;
        return uses_left_[node] == 0 || std::ranges::any_of(operands, [&](NodeId operand) {
                   return !graph_[operand].is_constant() &&
                          uses_left_[operand] == std::ranges::count(operands, operand);
               });
    }

    void take(NodeId first) {
        for (std::vector candidates{first}; !candidates.empty();) {
            NodeId const node = candidates.back();
            candidates.pop_back();
            if (node != first ? !frees_a_register(node) : state_[node] == State::done)
                continue;
            state_[node] = State::done;
            for (NodeId const operand : inputs(node)) {
                if (graph_[operand].is_constant())
                    continue;
                if (--uses_left_[operand] == 0)
                    live_ -= analysis_.registers_of(operand);
                else if (uses_left_[operand] <= 2)
                    candidates.insert(candidates.end(), analysis_.users[operand].begin(),
                                      analysis_.users[operand].end());
            }
            section_.peak = greater(section_.peak, live_ + analysis_.registers_of(node));
            live_ += uses_left_[node] > 0 ? analysis_.registers_of(node) : 0;
            section_.nodes.push_back(node);
            section_.live.push_back(live_);
            section_.operations += inputs(node).empty() ? 0 : 1;
            if (is_stored_[node] != 0)
                section_.loads.push_back(node);
            candidates.insert(candidates.end(), analysis_.users[node].rbegin(), analysis_.users[node].rend());
        }
    }

    GraphAnalysis const& analysis_;
    NodeTable<char> const& is_stored_;
    Graph const& graph_;
    Section section_;
    Guide guide_{};
    std::vector<NodeId> roots_;
    NodeTable<int> uses_left_;
    NodeTable<State> state_;
    Table<char, ClusterId> is_begun_;
    int live_ = 0;
};

} // namespace

GraphAnalysis::GraphAnalysis(Graph const& of, StageState const& for_stage, Arithmetic const& in)
    : graph(of), stage(for_stage), arithmetic(in), users(of.size()), cluster(of.size(), ClusterId::none),
      register_need(of.size()) {
    auto const uses = graph.uses();
    std::vector<FieldState const*> read;
    for (NodeId const id : graph.nodes()) {
        auto const& node = graph[id];
        if (uses[id] == 0 || node.is_constant())
            continue;
        if (node.opcode == Opcode::read)
            read.push_back(&*argument_at(stage, node.slot).field);
        int need = 0;
        for (NodeId const operand : node.inputs()) {
            users[operand].push_back(id);
            need = register_need[operand] == need ? need + 1 : greater(need, register_need[operand]);
        }
        register_need[id] = greater(need, 1);
    }
    find_clusters(*this, uses);
    for (auto const& [slot, node, is_rate] : graph.outputs) {
        auto const& argument = argument_at(stage, slot);
        in_place.push_back(!is_rate && argument.target == 0 && std::ranges::count(read, &*argument.field) > 0 ? 1 : 0);
    }
}

int GraphAnalysis::registers_of(NodeId node) const {
    auto const kind = graph[node].kind;
    return kind == Kind::condition ? 0 : is_float(arithmetic, kind) ? 1 : 2;
}

void order(GraphAnalysis const& analysis, NodeTable<char> const& is_stored, Section& section) {
    using enum Ordering::Guide;
    Ordering const start(analysis, is_stored, section);
    section = Ordering(start).run(as_written);
    for (auto const guide : {earliest_operand, neediest_operand})
        if (auto other = Ordering(start).run(guide); other.peak < section.peak)
            section = std::move(other);
}

} // namespace suri::detail::jit
