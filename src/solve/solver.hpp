// The work of a solve's stage. It corrects the unknown by linear solves until the user's residual is small enough: once
// or twice if that is linear, and otherwise as Newton's method does.
#pragma once

#include "fused_columns.hpp"
#include "linear_solver.hpp"

namespace suri::detail::solver {

class Solver final : public Action {
public:
    /// `residual` is as for `make_solve`.
    Solver(BackendTable const& backend_table, Shared<StageState> const& its_residual, int count,
           stencil::SolveOptions const& options);

    void run(StageState const& /*stage*/) override { solve(false); }
    std::string describe() const override;

    /// With `keeps_guess`, `restore_guess` may follow.
    void solve(bool keeps_guess);

    /// Gives the unknown the values that it had before the last solve.
    void restore_guess();

    /// Solves the equations that are linearised at the unknown's values, J x = `from`, or else their transpose. It sets
    /// `to` to -x, plus `base` unless that is empty.
    void solve_linearised(bool is_transposed, Vector const& to, Vector const& from, Vector const& base);

    Shared<StageState> residual;
    LinearSystem system;
    stencil::Convergence last;
    std::vector<double> history;

private:
    enum class Failure : std::uint8_t { none, limit, stall };

    bool has_floats() const;
    double evaluate();
    void set_guess_aside();
    void linearise();
    double take_right_side(double norm);
    double rounding_floor();
    double reference_without_mean(double norm);
    bool is_incompatible(double removable) const;
    void move_unknown(double length);
    bool solve_directly(bool keeps_guess);
    bool is_zero_the_solution();
    Failure iterate_from_guess();
    Failure refine(double norm);
    Failure newton(double norm);

    void record(bool has_converged);
    void check_finite(double norm, char const* what);
    [[noreturn]] void reject(Pieces cause);
    [[noreturn]] void reject_incompatible();
    [[noreturn]] void throw_error(Pieces cause, std::vector<double> norms, double reference) const;
    std::string explain_failure(Failure failure);

    BackendTable backend_table_;
    stencil::SolveOptions options_;
    LinearSolver linear_;
    Shared<Plan> plan_;
    Shared<Plan> magnitudes_;
    Shared<FusedColumns> fused_;
    Vector guess_;
    Vector correction_;
    Vector base_;

    // These describe the solve that is in progress, or else the last one.
    enum class Guess : std::uint8_t { in_place, zero, set_aside } guess_is_ = Guess::in_place;
    double reference_ = 1;
    double goal_ = 0;
    double incompatible_ = 0; ///< This is the norm of the part of the residual that counts, but cannot be removed.
    std::vector<double> norms_;
    std::vector<stencil::Method> methods_;
};

} // namespace suri::detail::solver
