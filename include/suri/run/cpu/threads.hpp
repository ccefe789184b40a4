// Shares work among a CPU's threads, through the one kernel that its backend has compiled.
#pragma once

#include <suri/run/kernels.hpp>

#include <functional>

namespace suri::detail {

/// Calls `work` on tiles that make up `box`, from a CPU's threads, and returns when all are done. `live_bytes` is as
/// for `choose_tiles`.
void for_tiles(Kernels const& kernels, GridState const& grid, Box<3> const& box, Index live_bytes,
               std::function<void(Box<3> const&)> const& work);

/// Calls `work` with each number below `threads`, from a CPU's threads, and returns when all are done.
void on_threads(Kernels const& kernels, GridState const& grid, Index threads, std::function<void(Index)> const& work);

} // namespace suri::detail
