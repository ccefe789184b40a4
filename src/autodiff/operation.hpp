// What a stage does, as expressions.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

struct Assignment {
    Quantity to; ///< nothing, for the value that a source adds
    int value;
    Box<3> region{};
    int buffer = 0;
    Reduction reduction = Reduction::none;
};

/// Assignments that all see the old values.
struct Operation {
    Expressions expressions;
    bool is_on_grid;
    std::vector<Assignment> assignments{};
};

/// An evolved field's first buffer changes places with another.
struct Swap {
    Shared<FieldState> field;
    int buffer;
};

struct TracedStage {
    Shared<StageState> stage;
    /// None depends on another. An opaque stage has some only if it is frozen.
    std::vector<Operation> operations{};
    std::vector<Swap> swaps{}; ///< they follow it
};

std::vector<TracedStage> trace_stages(Traceable const& part);

} // namespace suri::detail::autodiff
