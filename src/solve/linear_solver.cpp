// Chooses the method, and runs it between the steps that a mask or a null space needs.
#include "linear_solver.hpp"

#include <cmath>

namespace suri::detail::solver {

using stencil::Method;

Method LinearSolver::first_method() const {
    if (options_.method != Method::automatic && (options_.method != Method::direct || system_.is_direct()))
        return options_.method;
    if (system_.is_direct())
        return Method::direct;
    if (system_.blocks.size() > 1 || system_.users_step || system_.is_banded())
        return Method::gmres;
    return system_.is_symmetric() ? Method::conjugate_gradients : Method::bicgstab;
}

Method LinearSolver::method_after(Method failed) const {
    return options_.method == Method::automatic && failed != Method::gmres ? Method::gmres : Method::automatic;
}

char const* LinearSolver::name_of(Method method) {
    constexpr char const* names[] = {"", "conjugate gradients", "BiCGStab", "GMRES", "a direct solve"};
    return names[static_cast<int>(method)];
}

void LinearSolver::solve_isolated(Vector const& x, Vector const& b) {
    auto const& block = system_.blocks[0];
    block.mesh->add(SolveIsolated{{}, x[0].array(), block.matrix(), b[0].array(), 0});
}

// With its isolated rows first, the matrix is block triangular. So they are solved before the others, and after them
// for the transpose.
double LinearSolver::solve(Method method, Vector const& x, double norm, double target, Index limit,
                           std::vector<double>& norms) {
    auto const& block = system_.blocks[0];
    auto const& b = system_.vector(0);
    if (method == Method::direct) {
        system_.precondition(x, b);
        norms.push_back(0);
        return 0;
    }
    system_.clear(x);
    if (system_.eliminates_isolated()) {
        if (system_.is_transposed) {
            right_side_ = right_side_.empty() ? system_.make_plain_vector("a right side of solve") : right_side_;
            system_.convert(right_side_, {}, b);
        } else if (solve_isolated(x, b); system_.norm(x, false) > 0) {
            system_.multiply_by_stages(system_.vector(1), x);
            system_.combine(b, {1}, b, {-1}, system_.vector(1));
        }
        block.mesh->add(ShiftActive{{}, b[0].array(), block.matrix(), {0}, block.ones(), false});
        system_.remove_incompatible_part(b);
        norm = system_.norm(b);
    }
    // Below this, the residual that a method keeps has nothing more to do with the true one.
    constexpr double most_reduction = 1e-13;
    norm =
        run_krylov(method, system_, {x, norm, greater(target, most_reduction * norm), limit, options_.restart, norms});
    if (system_.is_singular())
        system_.remove_mean(x);
    if (system_.eliminates_isolated() && system_.is_transposed) {
        system_.multiply_by_stages(b, x);
        system_.combine(b, {1}, right_side_, {-1}, b);
        solve_isolated(x, b);
    }
    return norm;
}

} // namespace suri::detail::solver
