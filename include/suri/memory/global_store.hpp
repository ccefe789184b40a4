#pragma once

#include <suri/memory/allocation.hpp>
#include <suri/runtime/device_preparation.hpp>

namespace suri::detail {

/// Returns the memory of the variable with this key, on the heap's device. The first call allocates it, and fills it
/// with zeros through a queue from `make_blocking_queue`. It is never released.
Shared<Allocation> find_global(void const* key, Heap const& heap, Index bytes, Index element_bytes,
                               std::string_view label, Shared<QueueState> (*make_blocking_queue)(int device));

} // namespace suri::detail
