// Evaluates the functors of walls, sources and scalar stages.
#pragma once

#include <suri/analysis/stage_state.hpp>
#include <suri/run/kernels.hpp>

#include <vector>

namespace suri::detail {

/// The grid's spacings, periods and step number, and one site.
Sites sites_on(GridState const& grid);

/// A formula's slots. Those of fields are left to the caller.
std::vector<SiteArgument> bind_scalars(StageState const& formula);

void evaluate_formula(Kernels const& kernels, StageState const& formula, std::vector<SiteArgument> const& slots,
                      Sites const& sites);

} // namespace suri::detail
