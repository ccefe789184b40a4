// Turns the traced graph of a functor into expressions, which the chain rule can work on.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

/// Returns the expression for each output of a stage's graph. `leaf` gives the expression for each read of a field,
/// each position and each index.
std::vector<NodeId> import_graph(Expressions& expressions, StageState const& stage, Graph const& graph,
                                 std::function<NodeId(Node const&)> const& leaf, bool is_frozen = false);

/// Returns the formula of a wall of `field`, as the wall's sites see it.
NodeId import_wall(Expressions& expressions, Shared<FieldState> const& field, StageState const& formula);

} // namespace suri::detail::autodiff
