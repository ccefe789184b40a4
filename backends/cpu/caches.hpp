// Finds the caches of the cores that this process runs on. The build chooses one of two sources.
#pragma once

#include <suri/runtime/backend.hpp>

namespace suri::detail::cpu {

/// Sets the sizes of the caches, and how the cores share the last level. It leaves what the system does not report.
void find_caches(DeviceProperties& properties);

} // namespace suri::detail::cpu
