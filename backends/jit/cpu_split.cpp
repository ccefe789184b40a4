#include "split.hpp"

#include <algorithm>
#include <cstdlib>

namespace suri::detail::jit {
namespace {

int knob(char const* name, int otherwise) { auto* v = std::getenv(name); return v ? std::atoi(v) : otherwise; }

Pieces cut_into_loops(Problem const& problem, Piece const& whole) {
    std::size_t const longest = static_cast<std::size_t>(knob("K_LONG", 400));
    // The reads that are still needed after each step.
    Table<std::size_t> step_of(problem.graph.size());
    for (std::size_t step = 0; step < whole.steps.size(); ++step)
        step_of[whole.steps[step]] = step;
    std::vector<int> cost(whole.steps.size() + 1);
    for (int const node : whole.steps) {
        std::size_t last = step_of[node];
        for (int const user : problem.users[node])
            last = greater(last, step_of[user]);
        for (std::size_t step = step_of[node] + 1; step <= last; ++step)
            cost[step] += problem.graph[node].is_beside() ? 4 : 1;
    }
    std::vector<std::size_t> ends;
    for (std::size_t start = 0; whole.steps.size() - start > longest; start = ends.back()) {
        auto const range = std::span(cost).subspan(start + longest / 2, longest / 2);
        ends.push_back(static_cast<std::size_t>(&*std::ranges::min_element(range) - cost.data()));
    }
    return cut(problem, whole, ends);
}

} // namespace

Pieces split_for_cpu(Problem const& problem, Options const& options) {
    using enum suri::jit::Split;
    if (options.split == random)
        return random_pieces(problem, options.seed);
    auto const whole = unsplit(problem);
    Pieces pieces;
    if (options.split == by_output) {
        for (int const output : whole.outputs)
            pieces.push_back({{output}});
    } else if (options.split == derivatives) {
        for (int family = -1; int const node : problem.derivatives) {
            if (std::exchange(family, problem.family[node]) != problem.family[node] && (pieces.empty() || std::ssize(pieces.back().stores) >= knob("K_DER", 6)))
                pieces.emplace_back();
            pieces.back().stores.push_back(node);
        }
        pieces.push_back({whole.outputs});
        pieces = complete(problem, pieces);
        if (knob("K_CUT", 0) && pieces.back().steps.size() > 100) {
            auto last = pieces.back();
            pieces.pop_back();
            for (auto& p : cut_into_loops(problem, last)) pieces.push_back(p);
        }
    } else if (options.split == automatic) {
        pieces = cut_into_loops(problem, whole);
    }
    return pieces.size() <= 1 ? Pieces{whole} : complete(problem, pieces);
}

} // namespace suri::detail::jit
