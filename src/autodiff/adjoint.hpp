// Reverse mode, which turns traced stages into adjoint stages, for `autodiff::adjoint` and for gradients.
#pragma once

#include "context.hpp"

namespace suri::detail::autodiff {

/// Returns, for each of the context's stages, the stages that take derivatives from after it to before it. These read
/// the values from before it. Receivers have an adjoint only if they are among `fed`. The partial sums that remain are
/// left to `collect_all`.
std::vector<Stages> adjoints_of(Shared<DifferentiationContext> const& context, std::set<Action const*> const& fed);

/// Returns the adjoint of one stage, without the stages that collect partial sums.
Stages adjoint_of(Shared<DifferentiationContext> const& context, TracedStage& traced,
                  std::set<Action const*> const& fed);

} // namespace suri::detail::autodiff
