// Expressions from traced functors.
#pragma once

#include "algebra.hpp"

namespace suri::detail::autodiff {

/// The expression for each output of a stage's graph. `leaf` gives it for each read of a field, position and index.
std::vector<int> import_graph(Algebra& algebra, StageState const& stage, Graph const& graph,
                              std::function<int(Node const&)> const& leaf, bool is_frozen = false);

/// The formula of a wall of `field`, as its sites see it.
int import_wall(Algebra& algebra, Shared<FieldState> const& field, StageState const& formula);

} // namespace suri::detail::autodiff
