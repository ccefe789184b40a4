#include <suri/backends/openmp.hpp>

#include <algorithm>
#include <cstdlib>
#include <exception>

#include <omp.h>

namespace suri::detail {

int OpenMpTeam::count() {
    return omp_get_max_threads();
}

// In these cases the team may have fewer threads than the job has parts.
bool OpenMpTeam::starts_at_once() {
    return omp_in_parallel() == 0 && omp_get_dynamic() == 0 && omp_get_thread_limit() >= omp_get_max_threads();
}

void OpenMpTeam::run(backend::Job const& job) {
    if (job.count == 1) {
        job.run(job.data, 0, 1);
        return;
    }
    std::exception_ptr failure;
    // Passed as separate values, these reach the other threads in one cache line, with no pointer to follow.
    auto* const run = job.run;
    void const* const data = job.data;
    Index const count = job.count;
    // A program with code from both clang and gfortran has two OpenMP runtimes, and omp_get_thread_num may ask the one
    // that did not start these threads. A loop construct always gets its iterations from the right runtime.
    int const threads = omp_get_max_threads();
#pragma omp parallel for schedule(static) num_threads(threads) default(none) firstprivate(run, data, count, threads)   \
    shared(failure)
    for (Index thread = 0; thread < threads; ++thread) {
        Index const each = count / threads;
        Index const spare = count % threads;
        Index const first = thread * each + std::min(thread, spare);
        Index const last = first + each + (thread < spare ? 1 : 0);
        try {
            if (first < last)
                run(data, first, last);
        } catch (...) {
            // The first failure is kept, because a later one may only say that a thread has waited for it in vain.
#pragma omp critical(suri_failure)
            if (!failure)
                failure = std::current_exception();
        }
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace suri::detail

/// suri::mpi calls this to share a node's cores among its ranks. If the user has set OMP_NUM_THREADS, that stands.
extern "C" void suri_openmp_limit_threads(int threads) {
    if (std::getenv("OMP_NUM_THREADS") == nullptr && threads < omp_get_max_threads())
        omp_set_num_threads(threads);
}
