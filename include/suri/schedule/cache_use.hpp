// Ranks the ways in which a CPU's single steps can use the caches.
#pragma once

#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// Says whether the plan's fields stay in the cores' own caches, so that no schedule can save any traffic. All ranks
/// whose processors are alike get the same answer.
bool stays_in_private_caches(Plan const& plan, DeviceProperties const& device);

/// Says whether all rows that this rank writes are aligned for streaming stores.
bool can_stream(Plan const& plan);

/// Returns the candidates for single steps. The first is the most promising, and its prediction is 1.
std::vector<Candidate> single_step_candidates(Plan const& plan);

} // namespace suri::detail
