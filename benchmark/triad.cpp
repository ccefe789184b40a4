#include "compare.hpp"
#include "solver.hpp"

#include <span>

namespace {

void triad(benchmark::State& state) {
    constexpr long count = 1L << 25;
    auto const queue = suri::make_queue<suri::AccOpenMp>();
    auto const a = suri::alloc<double>(queue, count);
    auto const b = suri::alloc<double>(queue, count);
    auto const c = suri::alloc<double>(queue, count);
    suri::fill(queue, a, 0.0);
    suri::fill(queue, b, 0.0);
    suri::fill(queue, c, 2.0);
    plain::Array<double> const plain_a(count);
    plain::Array<double> const plain_b(count);
    plain::Array<double> const plain_c(count, 2.0);
    for (long i = 0; i < count; ++i)
        b.data()[i] = plain_b.data()[i] = static_cast<double>(i);

    auto const baseline = [&] {
        double* __restrict const x = plain_a.data();
        double const* __restrict const y = plain_b.data();
        double const* __restrict const z = plain_c.data();
#pragma omp parallel for simd
        for (long i = 0; i < count; ++i)
            x[i] = y[i] + 0.25 * z[i];
    };
    auto const ours = [&] {
        suri::launch(queue, count, bench::Triad{}, a, b, c, 0.25);
        suri::wait(queue);
    };
    bench::compare(state, bench::at_least(0.97), ours, baseline, 3.0 * 8 * count);
    bench::require(state, bench::agree(std::span(a.data(), count), std::span(plain_a.data(), count), 0),
                   "the results differ");
}

SURI_COMPARISON(triad, 60);

} // namespace
