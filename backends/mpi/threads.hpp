// Any thread may use Suri, so its calls of MPI take turns. None waits for another rank during its turn.
#pragma once

#include <mutex>
#include <thread>

namespace suri::detail::mpi {

/// Whether a second thread of this process has talked to other ranks. The caller counts as one.
bool has_several_threads();

/// While it is locked, no other thread of Suri's calls MPI, unless this MPI allows that. A thread may lock it twice.
struct Serialiser {
    static void lock();
    static void unlock();
};

/// Returns what `call` does, which may call MPI.
auto serialised(auto const& call) {
    Serialiser serialiser;
    std::lock_guard const lock(serialiser);
    return call();
}

/// Calls `is_done` until it returns true, and lets other threads call MPI in between.
void wait_until(auto const& is_done) {
    constexpr int eager_polls = 200; // enough for a neighbour that is on time
    for (int polls = 0; !serialised(is_done);) {
        if (polls < eager_polls)
            ++polls;
        else
            std::this_thread::yield();
    }
}

} // namespace suri::detail::mpi
