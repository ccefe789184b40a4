// Brings a field's ghosts and wall faces up to date.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// Works out the values of the walls that have formulas.
void evaluate_walls(Kernels const& kernels, FieldState const& field, Ghosts const& ghosts);

/// Brings the field's wall faces, and its ghosts to `depth`, up to date with the points that this rank stores.
void fill_ghosts(Kernels const& kernels, FieldState& field, HaloWidths const& depth = {});

/// Does the same for all ghosts that a stage reads. A GPU fills several fields in one launch.
void fill_needs(Kernels const& kernels, PlannedStage const& planned);

/// Fills the ghosts of the profiles and slabs that a stage reads. A time block leaves them out of its tiles.
void fill_profiles(Kernels const& kernels, PlannedStage const& planned);

/// If the field, or a field that its walls read, mirrors a caller's array, this brings that mirror up to date.
void update_mirrors(FieldState& field);

/// Begins a call that reads the region: brings a mirror and the wall faces up to date. All ranks call it.
void fill_wall_faces(Kernels const& kernels, FieldPart const& field);

} // namespace suri::detail
