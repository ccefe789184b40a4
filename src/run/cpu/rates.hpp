// Measures how fast a CPU computes and moves data, for the performance model.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/model.hpp>

namespace suri::detail {

/// Returns the rates of the grid's threads. The first call for a number of threads takes a few milliseconds.
CpuRates measured_rates(Kernels const& kernels, GridState const& grid);

} // namespace suri::detail
