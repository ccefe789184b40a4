#include <suri/ir/graph.hpp>

#include <suri/kernel/bits.hpp>
#include <suri/stencil/pack_arithmetic.hpp>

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

int Graph::add(Node const& node) {
    auto const pair = [](int high, int low) { return Index{high} * (Index{1} << 32) + low; };
    Key const key{pair(static_cast<int>(node.code) * 4 + static_cast<int>(node.kind), node.slot),
                  pair(node.operands[0], node.operands[1]), pair(node.operands[2], node.offset[0]),
                  pair(node.offset[1], node.offset[2]), node.bits};
    auto const [place, is_new] = numbers_.try_emplace(key, size());
    if (is_new)
        nodes_.push_back(node);
    return place->second;
}

int Graph::literal(Kind kind, double value) {
    if (kind == Kind::integer)
        return integer(PackArithmetic<double, 1>::truncate<Index>(value));
    return add({.kind = kind, .bits = bit_cast<Index>(value), .known = Known::when_generated, .value = value});
}

int Graph::integer(Index value) {
    return add(
        {.kind = Kind::integer, .bits = value, .known = Known::when_generated, .value = static_cast<double>(value)});
}

Table<int> Graph::uses() const {
    Table<int> counts(size());
    for (auto const& output : outputs)
        ++counts[output.node];
    for (int node = size() - 1; node >= 0; --node)
        if (counts[node] > 0 && !nodes_[node].is_constant())
            for (int const operand : nodes_[node].inputs())
                ++counts[operand];
    return counts;
}

Summary summarise(Graph const& graph, std::vector<Read>& reads) {
    Summary summary;
    Table<SlotSet> needed_by(graph.size());
    for (auto const& [slot, node, is_rate] : graph.outputs) {
        SlotSet const self = SlotSet{1} << slot;
        summary.written_twice |= summary.written & self;
        summary.written |= self;
        summary.evolved |= is_rate ? self : 0;
        needed_by[node] |= self;
    }
    for (int number = graph.size() - 1; number >= 0; --number) {
        auto const& node = graph[number];
        summary.has_non_finite_literal |= node.code == Opcode::literal && !std::isfinite(node.value);
        if (needed_by[number] == 0 || node.known != Known::at_each_point)
            continue;
        for (int const operand : node.inputs())
            needed_by[operand] |= needed_by[number];
        if (node.code == Opcode::read) {
            reads.push_back({node.slot, node.offset[0], node.offset[1], node.offset[2], needed_by[number]});
            (node.is_beside() ? summary.read_beside : summary.read_at_centre) |= SlotSet{1} << node.slot;
        } else {
            summary.operations += info_of(node.code).cost.flops;
        }
    }
    summary.count = static_cast<int>(reads.size());
    return summary;
}

} // namespace suri::detail::ir
