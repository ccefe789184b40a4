// The first compiled step of differentiation, which describes what each stage does as assignments of expressions.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

/// All assignments of a group see the old values.
struct AssignmentGroup {
    Expressions expressions;
    bool is_on_grid;
    std::vector<Assignment> assignments{};
};

/// In a swap, an evolved field's first buffer changes places with another of its buffers.
struct Swap {
    Shared<FieldState> field;
    int buffer;
};

struct TracedStage {
    Shared<StageState> stage;
    /// No group depends on another. An opaque stage has groups only if it is frozen.
    std::vector<AssignmentGroup> groups{};
    std::vector<Swap> swaps{}; ///< These follow the stage.
};

std::vector<TracedStage> trace_stages(Traceable const& part);

} // namespace suri::detail::autodiff
