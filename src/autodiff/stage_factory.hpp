// The last step of differentiation, which turns expressions into stages that the planner can run.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

inline void extend(Stages& stages, Stages const& more) {
    stages.insert(stages.end(), more.begin(), more.end());
}

/// Makes derived stages for one grid and backend.
struct StageFactory {
    /// Returns a stage that computes all results from the old values.
    Shared<StageState> stencil(std::string const& name, Expressions& expressions,
                               std::vector<Assignment> const& results, bool in_float) const;
    Shared<StageState> formula(std::string const& name, Expressions& expressions,
                               std::vector<Assignment> const& results) const;

    BackendTable backend_table;
    suri::autodiff::Code runs_with;
    Shared<GridState> grid;
};

} // namespace suri::detail::autodiff
