// Stages from expressions.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

using Stages = std::vector<Shared<StageState>>;

inline void extend(Stages& stages, Stages const& more) {
    stages.insert(stages.end(), more.begin(), more.end());
}

/// What a stage writes: a field's region, a scalar, or with neither, the result of a wall's or a source's formula.
struct Result {
    Quantity to;
    int value;
    Box<3> region{};
};

/// What derived stages are made for.
struct Target {
    /// All results are computed from the old values.
    Shared<StageState> stencil(std::string const& name, Expressions& expressions, std::vector<Result> const& results,
                               bool in_float) const;
    Shared<StageState> formula(std::string const& name, Expressions& expressions,
                               std::vector<Result> const& results) const;

    BackendTable backend_table;
    suri::autodiff::Code code;
    Shared<GridState> grid;
};

} // namespace suri::detail::autodiff
