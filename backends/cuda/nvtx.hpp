#pragma once

namespace suri::detail::cuda {

/// If the program runs under a tool that reads NVTX, makes every activity from now on a range.
void forward_activities_to_nvtx();

} // namespace suri::detail::cuda
