// Sweeps one stencil stage on a CPU's threads, with spatial blocking only.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/plan.hpp>
#include <suri/sweep/superaccumulator.hpp>

#include <functional>

namespace suri::detail {

/// A box of a stencil stage on a CPU, with the fills that go along with it. It adds to the `totals` of its reductions,
/// and if there is a `poll`, the calling thread calls that now and then.
void sweep_in_tiles(Kernels const& kernels, PlannedStage const& planned, Box<3> const& box, bool streaming,
                    std::vector<Superaccumulator>& totals, std::function<void()> const& poll);

} // namespace suri::detail
