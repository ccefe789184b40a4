#include "compare.hpp"

#include <suri/suri.hpp>

namespace {

struct Increment {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto values) const {
        for (auto i : suri::elements(acc, values.extents()))
            values[i] += 1;
    }
};

void launch_64(benchmark::State& state) {
    constexpr int launches = 2000;
    long const count = bench::at_run_time(64);
    auto const queue = suri::make_queue<suri::AccOpenMp>();
    auto const values = suri::alloc<double>(queue, count);
    suri::fill(queue, values, 0);
    double calls = 0;
    auto const ours = [&] {
        for (int launch = 0; launch < launches; ++launch)
            suri::launch(queue, count, Increment{}, values);
        calls += launches;
    };
    auto const baseline = [&] {
        double* const data = values.data();
        long const size = count;
        for (int launch = 0; launch < launches; ++launch) {
#pragma omp parallel for simd firstprivate(data, size)
            for (long i = 0; i < size; ++i)
                data[i] += 1;
        }
        calls += launches;
    };
    bench::compare(state, bench::at_least(0.85), ours, baseline);
    bench::require(state, values.data()[0] == calls && values.data()[63] == calls, "the results differ");
}

SURI_COMPARISON(launch_64, 300);

} // namespace
