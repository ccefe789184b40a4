// The search for the first NaN.
#pragma once

#include <suri/schedule/plan.hpp>

#include <optional>

namespace suri::detail {

/// The first in `box` on any rank, x fastest. All ranks call it.
std::optional<Vec<3>> find_nan(FieldState const& field, int buffer, Box<3> const& box);

/// Throw if a step's fields and scalars hold a NaN before it, or if one of its stages has just written one.
void check_for_nan(Plan const& plan);
void check_for_nan(PlannedStage const& planned);

} // namespace suri::detail
