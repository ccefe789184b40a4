#include "compare.hpp"

#include <suri/algorithm.hpp>
#include <suri/random.hpp>

#include <algorithm>

#include <oneapi/tbb/parallel_sort.h>

namespace {

/// Whether TBB's own sort, which is not stable, would be the better tool for its backend.
void sort_tbb(benchmark::State& state) {
    std::vector<std::uint32_t> given(1 << 22);
    std::ranges::generate(given, suri::Philox(1));
    auto const queue = suri::make_queue<suri::AccTbb>();
    auto ours = given;
    auto theirs = given;
    bench::compare(
        state, bench::at_least(1), [&] { suri::sort(queue, ours = given); },
        [&] { tbb::parallel_sort(theirs = given); });
    bench::require(state, ours == theirs, "the results differ");
}

SURI_COMPARISON(sort_tbb, 10);

} // namespace
