// Keeps the ranks' copies of profiles and slabs equal. Every rank holds all of such a field. When the user's code
// writes it, each rank answers for the points that lie over its own cells, and gets the other points from the other
// ranks.
#pragma once

#include <suri/analysis/stage_state.hpp>

namespace suri::detail {

/// Call these before and after the user's code has a view of the argument's field, which need not be a slab.
void before_slab_view(StageState const& stage, Argument const& argument);
void after_slab_view(Argument const& argument);

/// Says what to do if several ranks have cells under one point, and have written different values to it.
enum class IfUnclear : bool { leave, fail };

/// Makes the ranks' copies equal again, for the field itself if it is a slab, and for the slabs that its walls read.
/// All ranks call it.
void reconcile_slabs(FieldState& field, IfUnclear policy);

} // namespace suri::detail
