// Runs with 100,000 sources or receivers, on all threads, against the same runs step by step. Each run has a new step,
// so its time includes the trials of schedules.
#include "../memory.hpp"
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

struct Ping {
    SURI_FN constexpr auto operator()(auto step) const { return 1e-3 * step; }
};

void with_points(benchmark::State& state, bool are_sources) {
    constexpr int steps = 64;
    constexpr int count = 100'000;
    long const n = bench::at_run_time(3000);
    std::vector<suri::Vec<2, double>> positions;
    positions.reserve(count);
    for (int i = 0; i < count; ++i)
        positions.emplace_back(std::fmod(0.618 * i, static_cast<double>(n)),
                               std::fmod(0.1371 * i, static_cast<double>(n)));

    struct Cost {
        double seconds = 0;
        double bytes = 0;
        double total = 0;
    };
    auto const cost_of = [&](st::RunOptions const& options) {
        bench::reset_peak_memory(state);
        auto const T = st::make_field<float>(bench::make_square<suri::AccOpenMp>(n), "T", st::even());
        st::assign(T, [](double x, double y) { return plain::ripple(x, y, 0); });
        auto const step = st::make_step(st::stage(bench::Diffuse{}, T, 1.0, bench::rate),
                                        are_sources ? st::sources(T, positions, Ping{}, st::step_number)
                                                    : st::Stage<suri::AccOpenMp>(st::receivers(T, positions)));
        st::run(step);
        return Cost{bench::seconds([&] { st::run(step, steps, options); }), bench::peak_memory(), st::sum(T)};
    };
    std::vector<double> speedups;
    double memory = 0;
    for ([[maybe_unused]] auto iteration : state) {
        auto const unfused = cost_of(bench::step_by_step);
        auto const ours = cost_of({});
        if (!bench::require(state, ours.total == unfused.total, "the results differ"))
            return;
        speedups.push_back(unfused.seconds / ours.seconds);
        memory = std::max(memory, ours.bytes / unfused.bytes);
        state.SetIterationTime(ours.seconds);
    }
    state.counters["memory_ratio"] = memory;
    if (bench::require(state, memory <= 1.5, "the run takes over 1.5 times the memory of single steps"))
        bench::report(state, bench::median(speedups), bench::at_least(0.97));
}

void workload_sources(benchmark::State& state) {
    with_points(state, true);
}

void workload_receivers(benchmark::State& state) {
    with_points(state, false);
}

SURI_COMPARISON(workload_sources, 7);
SURI_COMPARISON(workload_receivers, 7);

} // namespace
