// Forward mode, for one stage.
#pragma once

#include "context.hpp"

namespace suri::detail::autodiff {

/// Returns the stages that go before the traced one.
Stages tangent_of(Shared<DifferentiationContext> const& context, TracedStage& traced);

} // namespace suri::detail::autodiff
