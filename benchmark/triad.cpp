#include "compare.hpp"
#include "solver.hpp"

#include <numeric>
#include <span>

namespace {

// Both sides work on the same arrays: where a system happens to put their pages is worth several per cent.
void triad(benchmark::State& state) {
    constexpr long count = 1L << 25;
    auto const queue = suri::make_queue<suri::AccOpenMp>();
    auto const a = suri::alloc<double>(queue, count);
    auto const b = suri::alloc<double>(queue, count);
    auto const c = suri::alloc<double>(queue, count);
    for (auto const& buffer : {a, b, c})
        suri::fill(queue, buffer, 2.0);
    suri::wait(queue);
    std::iota(b.data(), b.data() + count, 0.0);

    auto const baseline = [&] {
        double* __restrict const x = a.data();
        double const* __restrict const y = b.data();
        double const* __restrict const z = c.data();
#pragma omp parallel for simd
        for (long i = 0; i < count; ++i)
            x[i] = y[i] + 0.25 * z[i];
    };
    auto const ours = [&] {
        suri::launch(queue, count, bench::Triad{}, a, b, c, 0.25);
        suri::wait(queue);
    };

    ours();
    std::vector<double> const result(a.data(), a.data() + count);
    baseline();
    if (bench::require(state, bench::agree(result, std::span(a.data(), count), 0), "the results differ"))
        bench::compare(state, bench::at_least(0.97), ours, baseline, 3.0 * 8 * count);
}

SURI_COMPARISON(triad, 150);

} // namespace
