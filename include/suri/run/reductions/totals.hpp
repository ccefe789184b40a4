// Ends a reduction, by merging the superaccumulators of all ranks.
#pragma once

#include <suri/analysis/stage_state.hpp>
#include <suri/sweep/superaccumulator.hpp>

#include <vector>

namespace suri::detail {

/// Allocates what a GPU's reductions work in, unless the grid has it.
void provide_accumulators(GridState& grid);

void merge_over_ranks(Shared<Transport> const& ranks, std::vector<Superaccumulator>& totals);

/// Sets the scalars of a stage's reductions: on a CPU from `totals`, and on a GPU from the grid's accumulators.
void finish_reductions(StageState const& stage, std::vector<Superaccumulator>& totals);

} // namespace suri::detail
