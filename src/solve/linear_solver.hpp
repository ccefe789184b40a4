// Solves one linear system with the method that suits it, and deals with its isolated rows and its null space.
#pragma once

#include "krylov.hpp"

namespace suri::detail::solver {

class LinearSolver {
public:
    LinearSolver(LinearSystem& system, stencil::SolveOptions const& options) : system_(system), options_(options) {}

    /// Returns the method to try first.
    stencil::Method first_method() const;

    /// Returns the method to try after one has failed, or `automatic` if there is none.
    stencil::Method method_after(stencil::Method failed) const;

    /// The right side is the system's vector 0, which has this norm. A singular system's must have had its mean taken
    /// out. This sets `x`, and returns the norm that is left, as far as the method can tell.
    double solve(stencil::Method method, Vector const& x, double norm, double target, Index limit,
                 std::vector<double>& norms);

    /// Returns a name for messages.
    static char const* name_of(stencil::Method method);

private:
    void solve_isolated(Vector const& x, Vector const& b);

    LinearSystem& system_;
    stencil::SolveOptions const& options_;
    Vector right_side_;
};

} // namespace suri::detail::solver
