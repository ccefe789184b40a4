// The host's memory and caches, for all CPU backends.
#pragma once

#include <suri/runtime/backend.hpp>

namespace suri::detail::cpu {

/// Calls `run(data, first, last)` for parts of a range of work items.
struct Job {
    void (*run)(void const* data, Index first, Index last);
    void const* data;
    Index count;
};

/// This machine, with one processor.
DeviceProperties const& host_properties();

/// Untouched memory, on huge pages if it is large; null if there is not enough.
void* allocate(Index bytes);
void deallocate(void* data, Index bytes) noexcept;

/// Valid while `transfer` is.
Job copy_job(Transfer const& transfer);

} // namespace suri::detail::cpu
