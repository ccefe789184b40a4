// Runs a chain of kernels on one CPU thread in skewed tiles, so that each kernel finds its data in cache.
#pragma once

#include "cpu_streams.hpp"

#include <functional>

namespace suri::detail::solver {

struct Pass {
    std::function<void(Box<3> const&, CpuSums&)> sweep;
    Streams streams;
    Box<3> box;
    Index margin; ///< The pass stays this far from another thread's points, until all threads have met.
};

/// Runs each pass on its entry of `boxes`. A pass lags one row and one plane behind the pass before it.
void sweep_skewed(std::vector<Pass> const& passes, std::vector<Box<3>> const& boxes, CpuSums& sums);

} // namespace suri::detail::solver
