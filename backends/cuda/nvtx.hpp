#pragma once

namespace suri::detail::cuda {

/// If the program runs under a tool that reads NVTX, makes every activity from now on a range, and returns true.
bool forward_activities_to_nvtx() noexcept;

} // namespace suri::detail::cuda
