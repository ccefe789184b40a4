// Diffusion against a loop whose aligned arrays stay in cache, and which fills no walls. Suri fills its walls in every
// step.
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

void diffuse(plain::Block<double>& field, plain::Block<double>& spare, bool on_all_threads) {
    long const n = field.n;
    long const row = field.row;
    long const plane = field.plane;
    auto const sweep_plane = [&](long k) {
        for (long j = 0; j < n; ++j) {
            double const* __restrict const t = field.at(0, j, k);
            double* __restrict const next = spare.at(0, j, k);
#pragma omp simd
            for (long i = 0; i < n; ++i)
                next[i] = t[i] + bench::rate * (t[i - 1] + t[i + 1] + t[i - row] + t[i + row] + t[i - plane] +
                                                t[i + plane] - 6 * t[i]);
        }
    };
    if (on_all_threads) {
#pragma omp parallel for
        for (long k = 0; k < n; ++k)
            sweep_plane(k);
    } else {
        for (long k = 0; k < n; ++k)
            sweep_plane(k);
    }
    std::swap(field, spare);
}

/// The baseline takes as many steps on its own grid as make up the same number of points.
template <class Acc>
void against_loop_in_cache(benchmark::State& state, long n, int steps, long baseline_n, double target) {
    auto const diffusion = bench::make_diffusion<double, Acc>(bench::at_run_time(n));
    st::run(diffusion.second, bench::checked_steps);
    if (!bench::require(
            state, bench::agree(st::gather(diffusion.first), bench::plain_diffusion(n, bench::checked_steps), 1e-14),
            "the results differ"))
        return;
    plain::Block<double> field(bench::at_run_time(baseline_n), 3, 1);
    plain::Block<double> spare(baseline_n, 3, 1);
    field.assign_with_ghosts(plain::ripple);
    spare.assign_with_ghosts(plain::ripple);
    auto const baseline_steps = static_cast<int>(steps * n * n * n / (baseline_n * baseline_n * baseline_n));
    bench::compare(
        state, bench::at_least(target), [&] { st::run(diffusion.second, steps); },
        bench::repeated(baseline_steps, [&] { diffuse(field, spare, std::same_as<Acc, suri::AccOpenMp>); }),
        static_cast<double>(n * n * n * steps * 2 * 8));
}

void workload_fused_diffusion_512(benchmark::State& state) {
    against_loop_in_cache<suri::AccOpenMp>(state, 512, 32, 96, 1.0);
}

void workload_diffusion_32(benchmark::State& state) {
    against_loop_in_cache<bench::OneThread>(state, 32, 1000, 32, 0.85);
}

SURI_COMPARISON(workload_fused_diffusion_512, 7);
SURI_COMPARISON(workload_diffusion_32, 50);

} // namespace
