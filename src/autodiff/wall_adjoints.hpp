// The adjoint of the boundary conditions, which follows the chain rule. A derivative with respect to a ghost is passed
// on to the points and scalars that the ghost was made from.
#pragma once

#include "chain_rule.hpp"
#include "context.hpp"

namespace suri::detail::autodiff {

/// Says what to add to a region of a field that holds derivatives.
struct Addition {
    Shared<FieldState> to;
    Box<3> region;
    NodeId value;
};

struct Additions {
    std::optional<Addition> inner; ///< This goes to the owned points that were read directly.
    /// These come from ghosts, and go to thin regions at the walls.
    std::vector<Addition> patches;
};

/// The seed must be that of a variable, as `pull_back` returns it.
Additions adjoint_through_walls(DifferentiationContext& context, Expressions& expressions, Seed const& seed,
                                bool in_float);

} // namespace suri::detail::autodiff
