// Every rank holds all of a profile or a slab. When the user's code writes one, each rank answers for the points that
// lie over its own cells, and then gets the others' points from them.
#pragma once

#include <suri/grid/field_state.hpp>

namespace suri::detail {

/// Comes before the user's code may write the field, which need not be a slab.
void expect_slab_writes(FieldState& field);

/// What to do if ranks whose cells lie under one point have written different values to it.
enum class IfUnclear : bool { leave, fail };

/// Makes the ranks' copies equal again: those of the field if it is a slab, and of the slabs that its walls read. All
/// ranks call it.
void reconcile_slabs(FieldState& field, IfUnclear policy);

} // namespace suri::detail
