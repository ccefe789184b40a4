// Runs the skewed tiles of a time block on a CPU's threads.
#pragma once

#include <suri/run/kernels.hpp>

#include <functional>

namespace suri::detail {

/// A column is a run of `length` tiles along `axis`. Along that axis, `counts` is 1.
struct TileColumns {
    Vec<3> counts;
    int axis;
    Index length;
};

/// Calls `work(tile, call)` for each call in each tile, in an order that keeps all dependences. If there is a `poll`,
/// the calling thread calls it now and then.
void run_pipeline(Kernels const& kernels, GridState const& grid, TileColumns const& tiles, std::size_t calls,
                  std::function<void(Vec<3> const&, std::size_t)> const& work, std::function<void()> const& poll);

} // namespace suri::detail
