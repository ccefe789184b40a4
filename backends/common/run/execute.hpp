// What the sources of this folder share.
#pragma once

#include <suri/run/pass.hpp>
#include <suri/schedule/plan.hpp>
#include <suri/stencil/formula.hpp>

#include <functional>

namespace suri::detail {

/// Calls `work` on tiles that make up `box`, from a CPU's threads, and returns when all are done. `live_bytes` is as
/// for `choose_tiles`.
void for_tiles(Kernels const& kernels, GridState const& grid, Box<3> const& box, Index live_bytes,
               std::function<void(Box<3> const&)> const& work);

/// A stencil stage on a CPU, with its reductions and the fills that go along with it.
void sweep_in_tiles(Kernels const& kernels, PlannedStage const& planned, bool streaming);

/// The grid's spacings, periods and step number, and one site.
Sites sites_on(GridState const& grid);

/// A formula's slots. Those of fields are left to the caller.
std::vector<SiteArgument> bind_scalars(StageState const& formula);

void evaluate_formula(Kernels const& kernels, StageState const& formula, std::vector<SiteArgument> const& slots,
                      Sites const& sites);

/// Throw if a step's fields and scalars hold a NaN before it, or if one of its stages has just written one.
void check_for_nan(Plan const& plan);
void check_for_nan(PlannedStage const& planned);

/// For messages: the axes that the grid has.
inline AnyVec on_grid(GridState const& grid, Vec<3> const& v) {
    return {with_rank<4>(v), grid.rank};
}

} // namespace suri::detail
