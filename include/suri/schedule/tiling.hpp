// Spatial blocking, which decides how a CPU's threads share the sweep of one stage.
#pragma once

#include <suri/runtime/work_div.hpp>
#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// Returns the last axis below `limit` that has more than one point, or else x.
int slowest_axis(Vec<3> const& extents, int limit = 3);

/// Returns the bytes that must stay in cache for each point of a tile's cross-section, while the sweep moves along
/// `axis`.
Index live_bytes(StageState const& stage, int axis);

/// Cuts `extents` into tiles, one for each block. Each thread gets the slice of the slowest axis that it first touched.
/// The next axis is cut too if the layers that a stencil reads again would not stay in cache, or if the slices would be
/// uneven.
WorkDiv<3> choose_tiles(Vec<3> const& extents, Index bytes_per_point, DeviceProperties const& device);

} // namespace suri::detail
