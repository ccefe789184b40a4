#include "transport.hpp"

#include <sched.h>

// Each of these is null unless the program links that backend.
extern "C" {
[[gnu::weak]] void suri_openmp_limit_threads(int threads);
[[gnu::weak]] void suri_tbb_limit_threads(int threads);
}

namespace suri::detail::mpi {

int share_cores(MPI_Comm communicator) {
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    int ranks = 0;
    MPI_Comm_size(node, &ranks);
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    std::vector<cpu_set_t> all(static_cast<std::size_t>(ranks));
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, node);
    MPI_Comm_free(&node);

    int sharers = 0;
    for (auto& other : all) {
        CPU_AND(&other, &other, &own);
        sharers += CPU_COUNT(&other) > 0 ? 1 : 0;
    }
    for (auto* const limit : {suri_openmp_limit_threads, suri_tbb_limit_threads})
        if (limit != nullptr && sharers > 1)
            limit(greater(CPU_COUNT(&own) / sharers, 1));
    return ranks;
}

} // namespace suri::detail::mpi
