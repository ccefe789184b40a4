// Reverse mode.
#pragma once

#include "context.hpp"

namespace suri::detail::autodiff {

/// For each of the derivation's stages, those that take derivatives from after it to before it. They read the values
/// from before it. Of receivers, only the `fed` ones have any. What they spread is left to `collect_all`.
std::vector<Stages> adjoints_of(Shared<DifferentiationContext> const& context, std::set<Action const*> const& fed);

} // namespace suri::detail::autodiff
