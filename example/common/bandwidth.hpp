#pragma once

#include <suri/suri.hpp>

#include <algorithm>
#include <chrono>

namespace example {

/// Bytes per second, read and written, of the best of a few copies between buffers far larger than the caches.
template <suri::Backend Acc>
double measure_bandwidth(suri::Queue<Acc> const& queue) {
    auto const device = properties(queue.device());
    auto const wanted = Acc::name == "fibers" // which would take minutes to fill them
                            ? suri::Index{1} << 20
                            : std::max(suri::Index{256} << 20, 8 * device.shared_cache_bytes);
    auto const bytes = std::min(wanted, device.memory_bytes / 8);
    auto const from = suri::alloc<double>(queue, bytes / 8);
    auto const to = suri::alloc<double>(queue, bytes / 8);
    fill(queue, from, 1);
    fill(queue, to, 0);
    wait(queue);

    double best = 0;
    for (int attempt = 0; attempt < 5; ++attempt) {
        auto const start = std::chrono::steady_clock::now();
        suri::copy(queue, to, from);
        wait(queue);
        std::chrono::duration<double> const time = std::chrono::steady_clock::now() - start;
        best = std::max(best, 2 * static_cast<double>(bytes) / time.count());
    }
    return best;
}

} // namespace example
