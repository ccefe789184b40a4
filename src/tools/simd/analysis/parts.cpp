#include "parts.hpp"

#include <algorithm>

namespace suri_simd {
namespace {

/// A time loop's iterations go over the same arrays again. They touch nothing new, or else mostly what the loop has
/// computed and a little besides, such as an entry in a log. A loop that reuses only a few scratch values is none.
bool is_time_loop(Reuse const& reuse) {
    if (!reuse.has_inner_loops)
        return false;
    if (reuse.began_unseen && reuse.longest <= 2)
        return true;
    return reuse.revisited >= 16 * std::max(reuse.iterations, std::uint64_t{1}) && reuse.recomputed >= 64 * reuse.fresh;
}

} // namespace

std::vector<Part> parts_of(Graph const& graph) {
    std::vector<bool> is_cut_loop(graph.reuse_of_loop.size());
    std::transform(graph.reuse_of_loop.begin(), graph.reuse_of_loop.end(), is_cut_loop.begin(), is_time_loop);
    std::vector<Iteration> scope_of_execution;
    auto const scope_of = [&](Iteration iteration) {
        bool const is_cut = iteration.execution == none || is_cut_loop[graph.executions[iteration.execution].loop];
        return is_cut ? iteration : scope_of_execution[iteration.execution];
    };
    for (Execution const& execution : graph.executions) {
        Iteration const own{static_cast<Id>(scope_of_execution.size()), 0};
        scope_of_execution.push_back(execution.parent.execution == none ? own : scope_of(execution.parent));
    }

    std::vector<Part> parts;
    Iteration scope;
    for (Node node = 1; node < graph.instances.size(); ++node) {
        Iteration const iteration = graph.instances[node].iteration;
        if (parts.empty() || (iteration != graph.instances[node - 1].iteration && scope_of(iteration) != scope)) {
            parts.push_back({node, node});
            scope = scope_of(iteration);
        }
        parts.back().end = node + 1;
    }
    return parts;
}

} // namespace suri_simd
