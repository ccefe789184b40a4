// A direct solve that a CPU takes in one pass over memory. For a few columns at a time, it clears the unknown, computes
// the residual there with the user's stencil, and substitutes while all that is still in cache.
#pragma once

#include "linear_system.hpp"

namespace suri::detail::solver {

class FusedColumns {
public:
    /// Says whether the system, which must be banded, can be solved so.
    static bool suits(LinearSystem const& system, StageState const& residual);

    FusedColumns(LinearSystem& system, Shared<StageState> const& residual);

    /// Returns whether the solution is finite on all ranks.
    bool solve();

private:
    class Share;

    LinearSystem& system_;
    Shared<StageState> residual_;
    Shared<Plan> fills_; ///< This plan brings the ghosts and halos that the stencil reads up to date.
};

} // namespace suri::detail::solver
