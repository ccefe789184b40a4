// Expressions from traced functors.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

/// The expression for each output of a stage's graph. `leaf` gives it for each read of a field, position and index.
std::vector<int> import_graph(Expressions& expressions, StageState const& stage, Graph const& graph,
                              std::function<int(Node const&)> const& leaf, bool is_frozen = false);

/// The formula of a wall of `field`, as its sites see it.
int import_wall(Expressions& expressions, Shared<FieldState> const& field, StageState const& formula);

} // namespace suri::detail::autodiff
