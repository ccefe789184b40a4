// The search for the first NaN.
#pragma once

#include <suri/schedule/plan.hpp>

#include <optional>

namespace suri::detail {

/// Returns the first NaN in `box` on any rank, counting with x fastest. All ranks call it.
std::optional<Vec<3>> find_nan(FieldState const& field, int buffer, Box<3> const& box);

/// The first overload throws if a step would read a NaN that is there before it starts. The second throws if a stage
/// has just written a NaN.
void check_for_nan(Plan const& plan);
void check_for_nan(PlannedStage const& planned);

} // namespace suri::detail
