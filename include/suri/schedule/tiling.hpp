// How a CPU's threads share a sweep.
#pragma once

#include <suri/runtime/work_div.hpp>
#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// Whether a core reaches the last cache over a mesh, at a fraction of its own cache's bandwidth.
bool has_far_cache(DeviceProperties const& device);

/// The last axis below `limit` that has more than one point, or else x.
int slowest_axis(Vec<3> const& extents, int limit = 3);

/// The bytes that must stay in cache for each point of a tile's cross-section, while it marches along `axis`.
Index live_bytes(StageState const& stage, int axis);

/// Tiles of `extents`, one a block. Each thread gets the slab of the slowest axis that it first touched. The next axis
/// is cut where the layers that a stencil reads again would not stay in cache, or the slabs would be uneven.
WorkDiv<3> choose_tiles(Vec<3> const& extents, Index bytes_per_point, DeviceProperties const& device);

/// Whether a step's data is gone from the caches by the time that it is needed again.
bool should_stream(Plan const& plan, DeviceProperties const& device);

} // namespace suri::detail
