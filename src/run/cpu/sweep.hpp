// Sweeps one stencil stage on a CPU's threads, with spatial blocking only.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/plan.hpp>
#include <suri/sweep/superaccumulator.hpp>

#include <functional>

namespace suri::detail {

/// Computes a box of a stencil stage, with the fills that go along with it, and adds to the `totals` of its reductions.
/// If there is a `poll`, the calling thread calls it now and then.
void sweep_in_tiles(Kernels const& kernels, PlannedStage const& planned, Box<3> const& box, CacheUse cache_use,
                    std::vector<Superaccumulator>& totals, std::function<void()> const& poll);

} // namespace suri::detail
