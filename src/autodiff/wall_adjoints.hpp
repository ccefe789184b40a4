// Where the derivatives with respect to what a stage has read belong: those of ghosts, with what the walls made them
// of.
#pragma once

#include "chain_rule.hpp"
#include "context.hpp"

namespace suri::detail::autodiff {

/// What to add to a field that holds derivatives.
struct Addition {
    Shared<FieldState> to;
    Box<3> region;
    int value;
};

struct Additions {
    std::optional<Addition> inner; ///< at the points that were read
    std::vector<Addition> patches;
};

/// The seed is that of a variable, as `pull_back` returns them.
Additions adjoint_through_walls(DifferentiationContext& context, Expressions& expressions, Seed const& seed,
                                bool in_float);

} // namespace suri::detail::autodiff
