#include <suri/backends/tbb.hpp>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <exception>

namespace suri::detail {

int TbbArena::count() {
    auto const allowed = tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
    return static_cast<int>(lesser(static_cast<std::size_t>(tbb::this_task_arena::max_concurrency()), allowed));
}

void TbbArena::run(backend::Job const& job) {
    if (job.count == 1)
        return job.run(job.data, 0, 1);
    tbb::blocked_range<Index> const all(0, job.count);
    // Exceptions are caught here, because TBB would pass them on through the C++ library that it was built with, which
    // need not be the program's.
    std::exception_ptr failure;
    std::atomic<bool> has_failed = false;
    auto const part = [&, job](tbb::blocked_range<Index> const& items) {
        try {
            job.run(job.data, items.begin(), items.end());
        } catch (...) {
            if (!has_failed.exchange(true))
                failure = std::current_exception();
        }
    };
    // The caller holds its queue's lock, so while it waits it must not steal one of the program's other tasks.
    tbb::this_task_arena::isolate([&] {
        // With at most one item for each thread, the static partitioner gives each item to the thread that first
        // touched its memory.
        if (job.count <= tbb::this_task_arena::max_concurrency())
            tbb::parallel_for(all, part, tbb::static_partitioner());
        else
            tbb::parallel_for(all, part);
    });
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace suri::detail

/// suri::mpi calls this to share a node's cores among its ranks. If the user has set a lower limit, TBB keeps that.
extern "C" void suri_tbb_limit_threads(int threads) {
    static tbb::global_control const limit(tbb::global_control::max_allowed_parallelism,
                                           static_cast<std::size_t>(threads));
}
