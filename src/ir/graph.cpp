// Adds nodes to a graph without repeating any, and answers questions about the whole graph.
#include <suri/ir/graph.hpp>

#include <suri/kernel/bits.hpp>
#include <suri/stencil/pack_arithmetic.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail::ir {

Graph::Graph() {
    for (auto const kind : {Kind::real, Kind::invariant, Kind::condition, Kind::integer})
        literal(kind, 0);
}

std::size_t Graph::Hash::operator()(Key const& key) const {
    std::uint64_t hash = 0;
    for (Index const word : key)
        hash = (hash ^ hash >> 29U ^ static_cast<std::uint64_t>(word)) * 0x9e37'79b9'7f4a'7c15;
    return hash ^ hash >> 32U;
}

NodeId Graph::add(Node const& node) {
    auto const pair = [](auto high, auto low) {
        return static_cast<Index>(high) * (Index{1} << 32) + static_cast<Index>(low);
    };
    Key const key{pair(static_cast<int>(node.opcode) * 4 + static_cast<int>(node.kind), node.slot),
                  pair(node.operands[0], node.operands[1]), pair(node.operands[2], node.offset[0]),
                  pair(node.offset[1], node.offset[2]), node.bits};
    auto const [place, is_new] = ids_.try_emplace(key, nodes_.next_id());
    if (is_new)
        nodes_.push_back(node);
    return place->second;
}

NodeId Graph::literal(Kind kind, double value) {
    if (kind == Kind::integer)
        return integer(PackArithmetic<double, 1>::truncate<Index>(value));
    return add({.kind = kind, .bits = bit_cast<Index>(value), .known = Known::when_generated, .value = value});
}

NodeId Graph::integer(Index value) {
    return add(
        {.kind = Kind::integer, .bits = value, .known = Known::when_generated, .value = static_cast<double>(value)});
}

NodeTable<int> Graph::uses() const {
    NodeTable<int> counts(size());
    for (auto const& output : outputs)
        ++counts[output.node];
    for (NodeId const node : std::views::reverse(nodes()))
        if (counts[node] > 0 && !nodes_[node].is_constant())
            for (NodeId const operand : nodes_[node].inputs())
                ++counts[operand];
    return counts;
}

std::vector<NodeId> Graph::needed() const {
    auto const counts = uses();
    std::vector<NodeId> order;
    std::ranges::copy_if(nodes(), std::back_inserter(order), [&](NodeId node) { return counts[node] > 0; });
    return order;
}

NodeTable<NodeId> Graph::translate(std::vector<NodeId> const& order,
                                   std::function<NodeId(Node const&)> const& make) const {
    NodeTable<NodeId> made(size(), NodeId::none);
    for (NodeId const id : order) {
        auto node = nodes_[id];
        for (NodeId& operand : node.operands)
            operand = operand == NodeId::none ? operand : made[operand];
        made[id] = make(node);
    }
    return made;
}

Summary summarise(Graph const& graph, std::vector<Read>& reads) {
    Summary summary;
    NodeTable<SlotSet> needed_by(graph.size());
    for (auto const& [slot, node, is_rate] : graph.outputs) {
        SlotSet const self = SlotSet{1} << slot;
        summary.written_twice |= summary.written & self;
        summary.written |= self;
        summary.evolved |= is_rate ? self : 0;
        needed_by[node] |= self;
    }
    for (NodeId const id : std::views::reverse(graph.nodes())) {
        auto const& node = graph[id];
        summary.has_non_finite_literal |= node.opcode == Opcode::literal && !std::isfinite(node.value);
        if (needed_by[id] == 0 || node.known != Known::at_each_point)
            continue;
        for (NodeId const operand : node.inputs())
            needed_by[operand] |= needed_by[id];
        if (node.opcode == Opcode::read) {
            reads.push_back({node.slot, node.offset[0], node.offset[1], node.offset[2], needed_by[id]});
            (node.reads_neighbour() ? summary.read_beside : summary.read_at_centre) |= SlotSet{1} << node.slot;
        } else {
            summary.operations += info_of(node.opcode).cost.flops;
        }
    }
    summary.count = static_cast<int>(reads.size());
    return summary;
}

} // namespace suri::detail::ir
