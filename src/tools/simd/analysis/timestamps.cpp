#include "timestamps.hpp"

#include <algorithm>

namespace suri_simd {

void Timestamps::propagate(Graph const& graph, Part nodes, std::span<Id const> instructions) {
    begin_ = nodes.begin;
    stamps_.reserve(graph.dependences.capacity());
    stamps_.resize(std::max(stamps_.size(), position(nodes.end)));
    std::array<float, batch> instances{};
    for (Node node = nodes.begin; node < nodes.end; ++node) {
        Dependence const dependence = graph.dependences[node];
        Stamps const a = stamps_[position(dependence.a)];
        Stamps const b = stamps_[position(dependence.b)];
        Stamps& stamps = stamps_[position(node)];
        for (std::size_t lane = 0; lane < stamps.size(); ++lane)
            stamps[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
        for (std::size_t which = 0; which < instructions.size() && !dependence.is_join; ++which) {
            if (dependence.instruction == instructions[which]) {
                stamps[which] += 1;
                stamps[batch + which] = instances[which] += 1;
            }
        }
    }
}

std::uint32_t Timestamps::latest_ancestor(Graph const& graph, Node node, std::size_t which) const {
    return std::max(at(graph.dependences[node].a, batch + which), at(graph.dependences[node].b, batch + which));
}

} // namespace suri_simd
