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
    // TBB would carry an exception with the C++ library that it was built with, which need not be the program's.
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
    // While it holds its queue, the caller must not take up one of the program's other tasks.
    tbb::this_task_arena::isolate([&] {
        // With an item for each thread, this sends it where its memory was first touched.
        if (job.count <= tbb::this_task_arena::max_concurrency())
            tbb::parallel_for(all, part, tbb::static_partitioner());
        else
            tbb::parallel_for(all, part);
    });
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace suri::detail

/// For suri::mpi. Of all such limits, TBB keeps the lowest.
extern "C" void suri_tbb_limit_threads(int threads) {
    static tbb::global_control const limit(tbb::global_control::max_allowed_parallelism,
                                           static_cast<std::size_t>(threads));
}
