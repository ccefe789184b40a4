// Every rank holds all of a profile or a slab. When the user's code writes one, each rank answers for the points that
// lie over its own cells, and then gets the others' points from them.
#pragma once

#include <suri/analysis/stage_state.hpp>

namespace suri::detail {

/// These come before and after the user's code has a view of the argument's field, which need not be a slab.
void before_slab_view(StageState const& stage, Argument const& argument);
void after_slab_view(Argument const& argument);

/// What to do if ranks whose cells lie under one point have written different values to it.
enum class IfUnclear : bool { leave, fail };

/// Makes the ranks' copies equal again: those of the field if it is a slab, and of the slabs that its walls read. All
/// ranks call it.
void reconcile_slabs(FieldState& field, IfUnclear policy);

} // namespace suri::detail
