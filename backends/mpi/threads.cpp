#include "threads.hpp"

#include <mpi.h>

#include <atomic>

namespace suri::detail::mpi {
namespace {

/// Returns null if MPI allows concurrent calls. The mutex is never destroyed, since MPI may end after static objects
/// have.
std::recursive_mutex* calls_mutex() {
    static auto* const only = [] {
        int level = MPI_THREAD_SINGLE;
        MPI_Query_thread(&level);
        return level == MPI_THREAD_MULTIPLE ? nullptr : new std::recursive_mutex;
    }();
    return only;
}

} // namespace

bool has_several_threads() {
    static std::atomic<int> threads = 0;
    [[maybe_unused]] thread_local int const counted = ++threads;
    return threads > 1;
}

void MpiLock::lock() {
    if (auto* const mutex = calls_mutex())
        mutex->lock();
}

void MpiLock::unlock() {
    if (auto* const mutex = calls_mutex())
        mutex->unlock();
}

} // namespace suri::detail::mpi
