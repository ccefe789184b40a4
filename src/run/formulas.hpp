// Evaluates the functors of walls, sources and scalar stages.
#pragma once

#include <suri/analysis/stage_state.hpp>
#include <suri/run/kernels.hpp>

#include <vector>

namespace suri::detail {

/// Returns a single site, with the grid's geometry and step number.
Sites sites_on(GridState const& grid);

/// Returns a formula's slots with their numbers and scalars. The caller must fill in the slots of fields.
std::vector<SiteArgument> bind_scalars(StageState const& formula);

void evaluate_formula(Kernels const& kernels, StageState const& formula, std::vector<SiteArgument> const& slots,
                      Sites const& sites);

} // namespace suri::detail
