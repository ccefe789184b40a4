// What a run loop needs to know of a step's reads and writes.
#pragma once

#include <suri/io/state.hpp>

namespace suri::detail {

/// Says whether a stage, a source or a wall may read the grid's time, other than to advance it. An opaque stage always
/// may.
bool may_read_time(Plan const& plan);

/// Says whether all steps of one run add the same amount to the grid's time.
bool has_fixed_time_step(Plan const& plan);

/// Returns the step's receivers, and the fields and scalars in which one step reads what an earlier step wrote. Their
/// names need not differ.
StateParts carried_parts(Plan const& plan, Kernels const& kernels);

} // namespace suri::detail
