// The host's memory and caches, for all CPU backends.
#pragma once

#include <suri/runtime/backend.hpp>

namespace suri {
namespace backend {

/// `count` independent items of work. `run(data, first, last)` does those from `first` up to, but without, `last`.
struct Job {
    void (*run)(void const* data, Index first, Index last);
    void const* data;
    Index count;
};

} // namespace backend

namespace detail::cpu {

/// This machine, with one processor.
DeviceProperties const& host_properties();

/// Untouched memory, on huge pages if it is large; null if there is not enough.
void* allocate(Index bytes);
void deallocate(void* data, Index bytes) noexcept;

/// Valid while `transfer` is.
backend::Job copy_job(Transfer const& transfer);

/// The value of an environment variable, or `fallback` if it is not set. Throws unless it lies within the bounds.
Index number_from_environment(char const* name, Index fallback, Index least, Index most);

} // namespace detail::cpu
} // namespace suri
