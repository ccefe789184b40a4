// example/fortran_host with Suri, against its own loops.
#include "compare.hpp"
#include "json.hpp"

namespace {

void fortran_host(benchmark::State& state, char const* launcher) {
    std::vector<double> ratios;
    for ([[maybe_unused]] auto iteration : state) {
        auto const json =
            bench::last_line_of(launcher + std::string(" '" SURI_BINARY_DIR "'/../example/fortran_host --json"))
                .value_or("");
        if (!bench::require(state, bench::number_in(json, "largest_difference").value_or(1) < 1e-12,
                            "the example failed, or its two sides differ"))
            return;
        ratios.push_back(bench::number_in(json, "speedup").value_or(0));
        state.SetIterationTime(bench::number_in(json, "seconds_per_step").value_or(0));
    }
    bench::report(state, bench::median(ratios), bench::at_least(1.2));
}

constexpr char const* two_ranks = "OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 "
                                  "mpiexec -n 2 --use-hwthread-cpus --bind-to none";

BENCHMARK_CAPTURE(fortran_host, threads, "")->UseManualTime()->Iterations(5)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(fortran_host, ranks, two_ranks)->UseManualTime()->Iterations(5)->Unit(benchmark::kMillisecond);

} // namespace
