// Any thread may use Suri, so a lock serialises its MPI calls. No thread waits for another rank while it holds the
// lock.
#pragma once

#include <mutex>
#include <thread>

namespace suri::detail::mpi {

/// Returns whether more than one thread of this process has communicated, counting the calling thread.
bool has_several_threads();

/// Keeps Suri's other threads from calling MPI, unless MPI allows concurrent calls. The lock is recursive.
struct MpiLock {
    static void lock();
    static void unlock();
};

/// Calls `call` under the MPI lock, and returns its result.
auto serialised(auto const& call) {
    MpiLock mpi_lock;
    std::lock_guard const lock(mpi_lock);
    return call();
}

/// Calls `is_done` until it returns true, and lets other threads call MPI in between.
void wait_until(auto const& is_done) {
    constexpr int eager_polls = 200; // This is enough for a neighbour that is on time.
    for (int polls = 0; !serialised(is_done);) {
        if (polls < eager_polls)
            ++polls;
        else
            std::this_thread::yield();
    }
}

} // namespace suri::detail::mpi
