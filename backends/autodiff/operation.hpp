// What a stage does, as expressions.
#pragma once

#include "algebra.hpp"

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
    Algebra algebra;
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

/// The expression for each output of a stage's graph. `leaf` gives it for each read of a field, position and index.
std::vector<int> import_graph(Algebra& algebra, StageState const& stage, Graph const& graph,
                              std::function<int(Node const&)> const& leaf, bool is_frozen = false);

/// The formula of a wall of `field`, as its sites see it.
int import_wall(Algebra& algebra, Shared<FieldState> const& field, StageState const& formula);

} // namespace suri::detail::autodiff
