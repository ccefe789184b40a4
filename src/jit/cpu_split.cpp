// Splits a stage into loops for a CPU. A CPU has few registers, but spills cheaply to its first cache. A loop is slow
// if it follows more rows than that cache and the prefetcher can, or if its instructions overflow the cache of decoded
// ones.
#include "split.hpp"

#include <algorithm>
#include <numeric>

namespace suri::detail::jit {
namespace {

constexpr std::size_t longest_loop = 160; // This counts nodes. Anything from 100 to 250 does about as well.
constexpr std::size_t longest_uncut = 256;

/// Returns, for each count of nodes, the stores and loads that a cut after them would add. A neighbour costs more,
/// because it is read again and its row becomes a stream of both loops.
std::vector<int> costs_of_cuts(GraphAnalysis const& analysis, Section const& uncut) {
    NodeTable<std::size_t> position_of(analysis.graph.size());
    for (std::size_t position = 0; position < uncut.nodes.size(); ++position)
        position_of[uncut.nodes[position]] = position;
    std::vector<int> costs(uncut.nodes.size() + 1);
    for (NodeId const node : uncut.nodes) {
        std::size_t last = position_of[node];
        for (NodeId const user : analysis.users[node])
            last = greater(last, position_of[user]);
        int const cost = analysis.graph[node].reads_neighbour() ? 4 : 1;
        costs[position_of[node] + 1] += cost;
        costs[last + 1] -= cost;
    }
    std::partial_sum(costs.begin(), costs.end(), costs.begin());
    return costs;
}

Sections cut_into_loops(GraphAnalysis const& analysis, Section const& uncut) {
    auto const costs = costs_of_cuts(analysis, uncut);
    std::vector<std::size_t> ends;
    for (std::size_t start = 0; uncut.nodes.size() - start > longest_loop; start = ends.back()) {
        auto const allowed = std::span(costs).subspan(start + longest_loop / 2, longest_loop / 2);
        ends.push_back(static_cast<std::size_t>(&*std::ranges::min_element(allowed) - costs.data()));
    }
    return cut(analysis, uncut, ends);
}

} // namespace

Sections split_for_cpu(GraphAnalysis const& analysis, Options const& options) {
    using enum suri::jit::Split;
    if (options.split == random)
        return random_sections(analysis, options.seed);
    auto const uncut = unsplit(analysis);
    Sections sections;
    if (options.split == by_output) {
        for (int const output : uncut.outputs)
            sections.push_back({{output}});
    } else if (options.split == derivatives) {
        for (auto cluster = ClusterId::none; NodeId const node : analysis.derivatives) {
            if (std::exchange(cluster, analysis.cluster[node]) != analysis.cluster[node])
                sections.emplace_back();
            sections.back().stores.push_back(node);
        }
        sections.push_back({uncut.outputs});
    } else if (options.split == automatic && uncut.nodes.size() > longest_uncut) {
        sections = cut_into_loops(analysis, uncut);
    }
    return sections.size() <= 1 ? Sections{uncut} : complete(analysis, sections);
}

} // namespace suri::detail::jit
