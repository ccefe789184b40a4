// How the iterations, the time and the memory of a Poisson solve grow with the grid. All include the set-up.
#include "../memory.hpp"
#include "elliptic.hpp"

namespace {

using namespace elliptic;

struct Cost {
    double iterations;
    double seconds;
    double bytes; // The peak, beyond the unknown and the source.
    double field_bytes;
};

Cost measure(benchmark::State& state, int n) {
    auto const grid = make_cube(n);
    bench::reset_peak_memory(state);
    double const empty = bench::peak_memory();
    auto const fields = make_fields(grid);
    double const before = bench::peak_memory();
    Cost cost{};
    cost.seconds = bench::seconds([&] { cost.iterations = solve_anew(Poisson{}, fields.first, fields.second); });
    cost.bytes = bench::peak_memory() - before;
    cost.field_bytes = (before - empty) / 2;
    return cost;
}

/// The ratio is a difference here: the most iterations at any size, less those at 32³.
void solve_growth(benchmark::State& state) {
    double const fewest = measure(state, 32).iterations;
    double most = 0;
    for ([[maybe_unused]] auto iteration : state) {
        for (int const n : {32, 64, 128, 256}) {
            auto const cost = measure(state, n);
            double const cells = std::pow(n, 3);
            most = std::max(most, cost.iterations);
            state.counters["iterations_" + std::to_string(n)] = cost.iterations;
            state.counters["ns_per_cell_" + std::to_string(n)] = 1e9 * cost.seconds / cells;
            state.counters["bytes_per_cell_" + std::to_string(n)] = cost.bytes / cells;
            state.SetIterationTime(cost.seconds);
        }
    }
    bench::report(state, most - fewest, bench::at_most(2));
}

void solve_memory(benchmark::State& state) {
    Cost cost{};
    for ([[maybe_unused]] auto iteration : state) {
        cost = measure(state, 256);
        state.SetIterationTime(cost.seconds);
    }
    state.counters["bytes"] = cost.bytes;
    state.counters["field_bytes"] = cost.field_bytes;
    bench::report(state, cost.bytes / cost.field_bytes, bench::at_most(7));
}

SURI_COMPARISON(solve_growth, 1);
SURI_COMPARISON(solve_memory, 1);

} // namespace
