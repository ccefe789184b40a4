// Runs the skewed tiles of a time block on a CPU's threads.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/time_block.hpp>

#include <functional>

namespace suri::detail {

/// Calls `work(tile, call)` for each call in each tile, in an order that keeps all dependences. If there is a `poll`,
/// the calling thread calls it now and then.
void run_pipeline(Kernels const& kernels, GridState const& grid, TileGrid const& tiles, std::size_t calls,
                  std::function<void(Vec<3> const&, std::size_t)> const& work, std::function<void()> const& poll);

} // namespace suri::detail
