#include <suri/backends/openmp.hpp>

#include <algorithm>
#include <exception>

#include <omp.h>

namespace suri::detail {

int OpenMpTeam::count() {
    return omp_get_max_threads();
}

void OpenMpTeam::run(backend::Job const& job) {
    if (job.count == 1) {
        job.run(job.data, 0, 1);
        return;
    }
    std::exception_ptr failure;
#pragma omp parallel default(none) shared(job, failure)
    {
        Index const threads = omp_get_num_threads();
        Index const thread = omp_get_thread_num();
        Index const each = job.count / threads;
        Index const spare = job.count % threads;
        Index const first = thread * each + std::min(thread, spare);
        Index const last = first + each + (thread < spare ? 1 : 0);
        try {
            if (first < last)
                job.run(job.data, first, last);
        } catch (...) {
#pragma omp critical(suri_failure)
            failure = std::current_exception();
        }
    }
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace suri::detail
