// Copies between the host and a grid's device. Each function waits until its copy is done.
#pragma once

#include <suri/grid/field_state.hpp>

namespace suri::detail {

/// Copies bytes in either direction.
void copy_now(GridState const& grid, void* to, void const* from, Index bytes);

/// Copies a box of the field's elements in either direction. Both views are as `FieldState::bytes` gives them.
void copy_now(FieldState const& field, View<std::byte, 3> const& to, View<std::byte, 3> const& from);

/// Returns where `part` lies in a dense array that holds all of `box`.
View<std::byte, 3> part_in(std::byte* data, Box<3> const& box, Box<3> const& part, Index element_bytes);

/// Sets this rank's points in `box` from a dense array in host memory that holds all of the box.
void store_held(FieldState const& field, Box<3> const& box, std::byte* values);

} // namespace suri::detail
