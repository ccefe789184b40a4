// A CPU has few registers, and its compiler spills cheaply to the first cache. What costs is a loop that follows more
// rows than that cache and the prefetcher can, or has more instructions than the cache of decoded ones holds.
#include "split.hpp"

#include <algorithm>
#include <numeric>

namespace suri::detail::jit {
namespace {

constexpr std::size_t longest_loop = 160; // steps; from 100 to 250 does about as well
constexpr std::size_t longest_alone = 256;

/// For each count of steps, the stores and loads that a cut after them would add. A neighbour is read again, and its
/// row becomes a stream of both loops.
std::vector<int> costs_of_cuts(Problem const& problem, Section const& whole) {
    Table<std::size_t> step_of(problem.graph.size());
    for (std::size_t step = 0; step < whole.steps.size(); ++step)
        step_of[whole.steps[step]] = step;
    std::vector<int> costs(whole.steps.size() + 1);
    for (int const node : whole.steps) {
        std::size_t last = step_of[node];
        for (int const user : problem.users[node])
            last = greater(last, step_of[user]);
        int const cost = problem.graph[node].is_beside() ? 4 : 1;
        costs[step_of[node] + 1] += cost;
        costs[last + 1] -= cost;
    }
    std::partial_sum(costs.begin(), costs.end(), costs.begin());
    return costs;
}

Sections cut_into_loops(Problem const& problem, Section const& whole) {
    auto const costs = costs_of_cuts(problem, whole);
    std::vector<std::size_t> ends;
    for (std::size_t start = 0; whole.steps.size() - start > longest_loop; start = ends.back()) {
        auto const allowed = std::span(costs).subspan(start + longest_loop / 2, longest_loop / 2);
        ends.push_back(static_cast<std::size_t>(&*std::ranges::min_element(allowed) - costs.data()));
    }
    return cut(problem, whole, ends);
}

} // namespace

Sections split_for_cpu(Problem const& problem, Options const& options) {
    using enum suri::jit::Split;
    if (options.split == random)
        return random_sections(problem, options.seed);
    auto const whole = unsplit(problem);
    Sections sections;
    if (options.split == by_output) {
        for (int const output : whole.outputs)
            sections.push_back({{output}});
    } else if (options.split == derivatives) {
        for (int family = -1; int const node : problem.derivatives) {
            if (std::exchange(family, problem.family[node]) != problem.family[node])
                sections.emplace_back();
            sections.back().stores.push_back(node);
        }
        sections.push_back({whole.outputs});
    } else if (options.split == automatic && whole.steps.size() > longest_alone) {
        sections = cut_into_loops(problem, whole);
    }
    return sections.size() <= 1 ? Sections{whole} : complete(problem, sections);
}

} // namespace suri::detail::jit
