// Krylov methods, preconditioned from the right. The host sees one norm in each iteration.
#pragma once

#include "linear_system.hpp"

namespace suri::detail::solver {

struct KrylovTask {
    Vector const& x; ///< The method adds the solution to this.
    double norm;     ///< This is the norm of the right side, which is the system's vector 0. The method changes that.
    double target;
    Index limit;
    int restart;
    std::vector<double>& norms; ///< The method appends the residual's norm after each iteration.
};

/// Returns the norm that is left. It is above the target if the limit was reached, or if the method has broken down.
double run_krylov(stencil::Method method, LinearSystem& system, KrylovTask const& task);

} // namespace suri::detail::solver
