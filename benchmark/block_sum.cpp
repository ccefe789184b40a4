// A sum in blocks of 256 threads, each of which halves its numbers in shared memory.
#include "compare.hpp"

#include <suri/suri.hpp>

#include <atomic>
#include <barrier>
#include <numeric>
#include <thread>

namespace {

constexpr int block_size = 256;

/// The kernel of test/front_door/block_sum.cpp.
struct BlockSum {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto values, auto total) const {
        auto& partial = suri::shared<long long[block_size], struct Partial>(acc);
        auto const thread = suri::index<suri::Block, suri::Threads>(acc)[0];
        auto const i = suri::index<suri::Grid, suri::Threads>(acc)[0];
        partial[thread] = i < values.extents()[0] ? values[i] : 0;
        for (int half = block_size / 2; half > 0; half /= 2) {
            suri::sync_block(acc);
            if (thread < half)
                partial[thread] += partial[thread + half];
        }
        if (thread == 0)
            suri::atomic_add(acc, &total[0], partial[0]);
    }
};

struct LogicalSum {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto values, auto total) const {
        auto& partial = suri::shared<long long[block_size], struct Partial>(acc);
        suri::Index const first = suri::index<suri::Grid, suri::Blocks>(acc) * block_size;
        suri::logical_threads(acc, block_size, [&](int thread) {
            partial[thread] = first + thread < values.extents()[0] ? values[first + thread] : 0;
        });
        for (int half = block_size / 2; half > 0; half /= 2) {
            suri::sync_block(acc);
            suri::logical_threads(acc, half, [&](int thread) { partial[thread] += partial[thread + half]; });
        }
        if (suri::thread_number(acc) == 0)
            suri::atomic_add(acc, &total[0], partial[0]);
    }
};

/// The threads are started once, and go through all blocks.
void with_os_threads(long long const* values, long count, long long* total) {
    long long partial[block_size];
    std::barrier barrier(block_size);
    std::vector<std::jthread> threads;
    threads.reserve(block_size);
    for (int thread = 0; thread < block_size; ++thread) {
        threads.emplace_back([&, thread] {
            for (long i = thread; i - thread < count; i += block_size) {
                partial[thread] = i < count ? values[i] : 0;
                for (int half = block_size / 2; half > 0; half /= 2) {
                    barrier.arrive_and_wait();
                    if (thread < half)
                        partial[thread] += partial[thread + half];
                }
                if (thread == 0)
                    *total += partial[0];
                barrier.arrive_and_wait();
            }
        });
    }
}

void with_plain_loops(long long const* values, long count, long long* total) {
#pragma omp parallel for
    for (long first = 0; first < count; first += block_size) {
        long long partial[block_size];
        for (int thread = 0; thread < block_size; ++thread)
            partial[thread] = first + thread < count ? values[first + thread] : 0;
        for (int half = block_size / 2; half > 0; half /= 2)
            for (int thread = 0; thread < half; ++thread)
                partial[thread] += partial[thread + half];
        std::atomic_ref(*total).fetch_add(partial[0], std::memory_order_relaxed);
    }
}

void compare_sums(benchmark::State& state, double target, int repeats, auto kernel, int threads, auto native) {
    long const count = bench::at_run_time(100'000);
    auto const queue = suri::make_queue<suri::AccOpenMp>();
    auto const values = suri::alloc<long long>(queue, count);
    auto const total = suri::alloc<long long>(queue, 1);
    std::iota(values.data(), values.data() + count, 1);
    bool right = true;
    auto const checked = [&](auto sum) {
        return [&, sum] {
            for (int i = 0; i < repeats; ++i) {
                *total.data() = 0;
                sum();
                right &= *total.data() == 5'000'050'000;
            }
        };
    };
    suri::WorkDiv<1> const division{.blocks = suri::ceil_div(count, block_size), .threads = threads};
    bench::compare(state, bench::at_least(target),
                   checked([&] { suri::launch(queue, division, kernel, values, total); }),
                   checked([&] { native(values.data(), count, total.data()); }));
    bench::require(state, right, "a sum is wrong");
}

void block_sum_fibers(benchmark::State& state) {
    compare_sums(state, 100, 1, BlockSum{}, block_size, with_os_threads);
}

void block_sum_logical(benchmark::State& state) {
    compare_sums(state, 0.9, 50, LogicalSum{}, 1, with_plain_loops);
}

SURI_COMPARISON(block_sum_fibers, 9);
SURI_COMPARISON(block_sum_logical, 200);

} // namespace
