// On a small grid, a GPU spends its time waiting for the host's launches. Steps that launch the same kernels every time
// are recorded once, and replayed as a graph.
#pragma once

#include <suri/schedule/plan.hpp>

#include <functional>

namespace suri::detail {

/// Takes as many of `count` single steps by replaying as is worthwhile, and returns how many are left. `take(n)` must
/// queue n steps.
Index replay_steps(Plan const& plan, Index count, std::function<void(Index)> const& take);

} // namespace suri::detail
