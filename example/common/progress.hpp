#pragma once

#include <cstdint>
#include <functional>

namespace example {

/// Calls `advance(count)` until `steps` are done. Progress goes to standard error: a bar at a terminal, and otherwise a
/// line every second. Returns the seconds per step, or NaN for no steps. The first step also allocates, so it counts
/// only if it is the only one.
double run_with_progress(std::int64_t steps, double bytes_per_step, std::function<void(std::int64_t)> const& advance);

} // namespace example
