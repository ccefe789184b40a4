// All CPU backends use these functions for the host's memory and caches.
#pragma once

#include <suri/runtime/backend.hpp>

namespace suri {
namespace backend {

/// A job is `count` independent items of work. `run(data, first, last)` does the items from `first` to `last - 1`.
struct Job {
    void (*run)(void const* data, Index first, Index last);
    void const* data;
    Index count;
};

} // namespace backend

namespace detail::cpu {

/// Returns the properties of this machine, with `processors` left at 1 for the backend to set.
DeviceProperties const& host_properties();

/// Returns how many bytes programs can still take without swapping.
Index available_memory();

/// Returns untouched memory, on huge pages if it is large. Returns null if there is not enough memory.
void* allocate(Index bytes);
void deallocate(void* data, Index bytes) noexcept;

/// Returns a job that makes the copy. The job refers to `transfer`, which must outlive it.
backend::Job copy_job(Transfer const& transfer);

/// Returns the value of an environment variable, or `fallback` if it is not set. Throws unless the value lies within
/// the bounds.
Index number_from_environment(char const* name, Index fallback, Index least, Index most);

} // namespace detail::cpu
} // namespace suri
