// The hidden profiles that hold metrics.
#pragma once

#include <suri/grid/field_state.hpp>
#include <suri/grid/metric.hpp>

namespace suri::detail {

/// Returns the metric's entry at any index, also beyond the ends of the axis.
double metric_at(GridState const& grid, Metric const& metric, Index index);

/// Makes a profile of the metric. Positions are always doubles, and other metrics are floats if `in_float` is set.
FieldPart make_metric_field(Shared<GridState> const& grid, Metric const& metric, bool in_float = false);

/// Writes all that the profile stores, with its halo. So a metric has no ghosts to fill.
void tabulate_metric(FieldState const& field);

} // namespace suri::detail
