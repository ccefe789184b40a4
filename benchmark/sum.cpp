#include "compare.hpp"
#include "solver.hpp"

#include <algorithm>

namespace {

namespace st = suri::stencil;

/// `value` gives the terms from a point's position.
void against_reduction(benchmark::State& state, double (*value)(double, double, double)) {
    long const n = bench::at_run_time(512);
    auto const field = st::make_field<double>(bench::make_cube<suri::AccOpenMp>(n), "terms");
    st::assign(field, value);
    plain::Array<double> const terms(n * n * n);
    std::ranges::copy(st::gather(field), terms.data());

    double exact = 0;
    double rounded = 0;
    auto const baseline = [&] {
        double const* const data = terms.data();
        double total = 0;
#pragma omp parallel for simd reduction(+ : total)
        for (long i = 0; i < n * n * n; ++i)
            total += data[i];
        rounded = total;
    };
    bench::compare(
        state, bench::at_least(0.7), [&] { exact = st::sum(field); }, baseline, static_cast<double>(n * n * n * 8));
    bench::require(state, std::abs(rounded / exact - 1) < 1e-9, "the results differ");
}

void exact_sum(benchmark::State& state) {
    against_reduction(state, plain::ripple);
}

/// Each row spans 22 orders of magnitude, which takes a second round.
void exact_sum_wide(benchmark::State& state) {
    against_reduction(state, [](double x, double y, double z) { return plain::ripple(x, y, z) * std::exp(-x / 10); });
}

SURI_COMPARISON(exact_sum, 30);
SURI_COMPARISON(exact_sum_wide, 30);

} // namespace
