#pragma once

#include "execution.hpp"
#include <suri/core/process_wide.hpp>

#include <condition_variable>
#include <mutex>

namespace suri::detail::fibers {

/// Holds the state that all queues and allocations share. The handler of faults takes the lock too, so code that holds
/// it must touch only pages that it has made accessible.
struct SURI_PROCESS_WIDE Simulator {
    /// Returns the allocation that contains the address, or null.
    std::shared_ptr<Mapping> find(void const* address) const;

    /// Returns the allocation whose pages or guard pages contain the address, or null.
    std::shared_ptr<Mapping> find_near(void const* address) const;

    /// Protects the pages of pinned or managed memory that the host may not touch yet, and opens all others.
    void watch_host(Mapping& mapping);

    /// Records that the host has waited for all the work before the clock.
    void host_has_waited(VectorClock const& clock);

    /// Tells the operations that are held back that the host now waits for something.
    void hurry();

    std::mutex mutex;
    std::condition_variable changed;
    std::map<std::byte const*, std::shared_ptr<Mapping>> mappings;
    Index allocated_bytes = 0;
    std::vector<Timeline*> timelines;
    /// These operations may touch pinned or managed memory, and have not ended.
    std::vector<std::shared_ptr<Operation>> pending;
    std::vector<Execution*> running;
    int waiting_hosts = 0;
    std::uint64_t ticks = 0;
    std::uint64_t host_resumed = 0; ///< This is the tick at which a thread of the host has last ended a wait.
    std::uint64_t hurried = 0;      ///< This is the tick of the last `hurry`.
    std::uint64_t protected_at = 0; ///< This is the tick of the last `watch_host`.
};

inline Simulator& simulator() {
    return process_wide<Simulator>();
}

/// While this is true, the calling thread runs a host task. Its queue orders the task, so its accesses are not judged.
bool& in_host_task();

/// Installs the handler of faults in device, pinned and managed memory.
void watch_memory();

} // namespace suri::detail::fibers
