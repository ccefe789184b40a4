#include "pool.hpp"

namespace {

void pool(benchmark::State& state) {
    bench::compare_pool<suri::AccOpenMp>(state);
}

SURI_COMPARISON(pool, 30);

} // namespace
