// Applies copies and sums of boxes on a grid's device.
#pragma once

#include <suri/run/kernels.hpp>

#include <vector>

namespace suri::detail {

/// Runs or queues moves that do not touch each other.
void apply_moves(Kernels const& kernels, GridState const& grid, std::vector<Move> const& moves);

/// Sets all that this rank stores of the field to zero, except for `box`.
void zero_outside(Kernels const& kernels, FieldState const& field, Box<3> const& box);

} // namespace suri::detail
