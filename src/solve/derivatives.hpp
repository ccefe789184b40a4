// The tangent and the adjoint of a solve. They come from its equations, and not from its iterations.
#pragma once

#include "solver.hpp"

#include <suri/autodiff/rules.hpp>

namespace suri::detail::solver {

/// `stage` describes what the solver reads and writes.
autodiff::Rules derivative_rules(Shared<Solver> const& solver, StageState const& stage);

} // namespace suri::detail::solver
