// Allocating a field's buffers, and widening their halo.
#pragma once

#include <suri/grid/field_state.hpp>

namespace suri::detail {

/// Gives the field storage with its grid's present halo. If that fails, the field keeps its values.
void lay_out(FieldState& field);

void provide_back_buffer(FieldState& field);

} // namespace suri::detail
