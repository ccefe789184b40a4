#pragma once

#include <suri/backends/gpu/runtime.hpp>

namespace suri::detail::cuda {

Shared<gpu::LaunchGraph> make_launch_graph();

} // namespace suri::detail::cuda
