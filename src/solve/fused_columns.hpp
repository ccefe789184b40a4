// A direct solve that a CPU takes in one pass over memory.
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

    /// Returns a clause for `explain`.
    std::string describe() const;

private:
    LinearSystem& system_;
    Shared<StageState> residual_;
    autodiff::ScaledField source_;
    Shared<Plan> fills_; ///< This plan brings the ghosts and halos that the stencil reads up to date.
};

} // namespace suri::detail::solver
