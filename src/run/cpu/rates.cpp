// Times a few short loops, and takes the best of several tries of each.
#include "rates.hpp"

#include <suri/run/cpu/threads.hpp>
#include <suri/simd/pack.hpp>
#include <suri/sweep/cpu/scratch.hpp>

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>

namespace suri::detail {
namespace {

using Doubles = Pack<double>;

double seconds_of(auto const& work) {
    auto const start = std::chrono::steady_clock::now();
    work();
    return std::max(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count(), 1e-9);
}

double least_of(int tries, auto const& measure) {
    double least = measure();
    while (--tries > 0)
        least = std::min(least, measure());
    return least;
}

/// Returns the time of an operation on a pack, in a mix of sums and fused products that wait for nothing.
double time_operations() {
    constexpr int rounds = 2000;
    constexpr int chains = 6;
    double volatile opaque = 0.5;
    return least_of(5, [&] {
        Doubles const half = opaque;
        Doubles products[chains];
        Doubles sums[chains];
        for (int chain = 0; chain < chains; ++chain)
            products[chain] = sums[chain] = half * chain;
        return seconds_of([&] {
                   for (int round = 0; round < rounds; ++round) {
                       for (int chain = 0; chain < chains; ++chain) {
                           products[chain] = mul_add(products[chain], half, half);
                           sums[chain] += half;
                       }
                   }
                   for (int chain = 0; chain < chains; ++chain) [[maybe_unused]]
                       double const volatile kept = sum(products[chain] + sums[chain]);
               }) /
               (2 * chains * rounds);
    });
}

/// Reads and writes each of the lines.
[[gnu::noinline]] void update(CacheLine* lines, Index count) {
    for (CacheLine* line = lines; line != lines + count; ++line)
        for (double* at = line->values; at != std::end(line->values); at += Doubles::width)
            (Doubles::load(at) + 1).store(at);
}

double bytes_moved(Index lines) {
    return real(2 * lines * Index{sizeof(CacheLine)});
}

double bandwidth_in_cache(CacheLine* lines, Index count) {
    return bytes_moved(count) / least_of(3, [&] { return seconds_of([&] { update(lines, count); }); });
}

/// Sends the lines to memory. Sweeping an array that outgrows the caches would take far longer, and far more memory.
void evict(CacheLine* lines, Index count) {
    for (CacheLine* line = lines; line != lines + count; ++line) {
        for (double* at = line->values; at != std::end(line->values); at += Doubles::width)
            stream(at, Doubles());
#if defined(__aarch64__) && defined(__linux__)
        asm volatile("dc civac, %0" : : "r"(line) : "memory");
#endif
    }
    finish_streaming();
}

CpuRates measure(Kernels const& kernels, GridState const& grid, DeviceProperties const& device) {
    Index const private_lines =
        std::clamp<Index>(device.private_cache_bytes, 64 << 10, 2 << 20) / Index{sizeof(CacheLine)};
    Index const far_lines = 3 * private_lines;
    Index const each_thread = greater(far_lines / device.processors, 4096);
    Index const count = greater(far_lines, each_thread * device.processors);
    // NOLINTNEXTLINE(modernize-make-unique): each thread is to be the first to touch its own lines
    std::unique_ptr<CacheLine[]> const memory(new CacheLine[static_cast<std::size_t>(count)]);
    auto const on_all_threads = [&](void (*work)(CacheLine*, Index)) {
        on_threads(kernels, grid, device.processors,
                   [&](Index thread) { work(memory.get() + thread * each_thread, each_thread); });
    };

    CpuRates rates;
    evict(memory.get() + each_thread * device.processors, count - each_thread * device.processors);
    rates.memory_bandwidth = bytes_moved(each_thread * device.processors) / least_of(2, [&] {
                                 on_all_threads(&evict);
                                 return seconds_of([&] { on_all_threads(&update); });
                             });
    // The lines that were read have yet to be written back, which would take about half as long again.
    rates.memory_bandwidth /= 1.5;
    rates.shared_bandwidth = bandwidth_in_cache(memory.get(), far_lines);
    rates.private_bandwidth = bandwidth_in_cache(memory.get(), private_lines / 4);
    rates.operation_seconds = time_operations(); // This comes last, since wide vector units take a while to wake.
    return rates;
}

} // namespace

CpuRates measured_rates(Kernels const& kernels, GridState const& grid) {
    static std::mutex mutex;
    static std::map<Index, CpuRates> known;
    auto const device = grid.queue->heap().properties;
    {
        std::lock_guard const lock(mutex);
        if (auto const found = known.find(device.processors); found != known.end())
            return found->second;
    }
    // The lock is not held meanwhile, since a thread that waits for a pool's tasks may take on another caller's.
    auto const rates = measure(kernels, grid, device);
    std::lock_guard const lock(mutex);
    return known.emplace(device.processors, rates).first->second;
}

} // namespace suri::detail
