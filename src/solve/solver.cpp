// The outer iteration of a solve.
#include "solver.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/core/float_mode.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail::solver {

using stencil::Method;

Solver::Solver(BackendTable const& backend_table, Shared<StageState> const& its_residual, int count,
               stencil::SolveOptions const& options)
    : residual(its_residual), system(backend_table, its_residual, count, options), backend_table_(backend_table),
      options_(options), linear_(system, options_), plan_(plan_stages({its_residual})) {
    if (options.method == Method::direct && !system.may_be_direct())
        fail({"solve: \"", residual->name,
              "\" cannot be solved directly; that needs one unknown that is coupled along one axis only, no boundary "
              "condition whose functor reads it, and no preconditioner"});
}

bool Solver::has_floats() const {
    return depends_on(*residual, [](Argument const& argument) {
        return argument.field && argument.field->type == ElementType::float32;
    });
}

/// Computes the residual, and returns its norm.
double Solver::evaluate() {
    system.run(*plan_);
    return system.norm(system.residuals, false);
}

void Solver::restore_guess() {
    if (guess_is_ == Guess::in_place)
        return;
    if (guess_is_ == Guess::zero)
        system.clear(system.unknowns);
    else
        system.convert(system.unknowns, {}, guess_);
    system.executor.flush();
    mark_written(system.unknowns);
}

/// Keeps a copy of the unknown, and then sets it to zero.
void Solver::set_guess_aside() {
    for (auto const& block : system.blocks)
        block.mesh->add(CountNonZero{{}, block.unknown.values()});
    if (system.executor.take_sums()[0] == 0) {
        guess_is_ = Guess::zero;
        return;
    }
    if (guess_.empty())
        guess_ = system.make_plain_vector("the first guess of solve");
    system.convert(guess_, {}, system.unknowns);
    system.clear(system.unknowns);
    guess_is_ = Guess::set_aside;
    mark_written(system.unknowns);
}

void Solver::move_unknown(double length) {
    system.convert(system.unknowns, {length}, correction_, system.unknowns);
    mark_written(system.unknowns);
}

void Solver::linearise() {
    if (!system.update())
        check_finite(HUGE_VAL, "a derivative of the residual");
    if (system.blocks.size() == 1 && system.blocks[0].traits.has_only_empty_rows && !system.jacobian.couples_at_walls)
        reject({"the residual does not depend on \"", system.unknowns[0].field->name, "\" at any point, ",
                system.jacobian.is_linear ? "since its coefficients are all zero"
                                          : "for that field's present values; start from another guess"});
}

/// Returns the norm up to which rounding alone could explain a residual. It overwrites the residual.
double Solver::rounding_floor() {
    if (!magnitudes_)
        magnitudes_ = plan_stages({autodiff::magnitude_stage(backend_table_, residual)});
    system.run(*magnitudes_);
    return 4 * (has_floats() ? FLT_EPSILON : DBL_EPSILON) * system.norm(system.residuals, false);
}

/// Makes the residual, which has this norm, the system's right side. Returns the norm of the part that can be removed.
double Solver::take_right_side(double norm) {
    system.convert(system.vector(0), {-1, true, &Block::weights}, system.residuals);
    system.remove_incompatible_part(system.vector(0));
    incompatible_ = system.incompatible_norm();
    if (incompatible_ == 0)
        return norm;
    norm = system.norm(system.vector(0));
    if (options_.remove_mean || (is_incompatible(norm) && incompatible_ <= rounding_floor()))
        incompatible_ = 0;
    return norm;
}

/// Unless the matrix is symmetric, the mean of a residual says nothing until little else is left of it.
bool Solver::is_incompatible(double removable) const {
    return incompatible_ > goal_ / 2 && (system.is_symmetric() || removable < 0.01 * incompatible_);
}

Solver::Failure Solver::refine(double norm) {
    linearise();
    auto method = linear_.first_method();
    for (double before = HUGE_VAL;; norm = evaluate()) {
        if (norms_.back() = norm; norm <= goal_)
            return Failure::none;
        check_finite(norm, "the residual");
        norm = take_right_side(norm);
        norms_.back() = std::hypot(norm, incompatible_);
        if (norms_.back() <= goal_)
            return Failure::none;
        if (is_incompatible(norm))
            reject_incompatible();
        Index const left = options_.limit - (std::ssize(norms_) - 1);
        if (left == 0)
            return Failure::limit;
        if (!(norm < before / 2)) // NOLINT(readability-simplify-boolean-expr): it may be NaN
            method = linear_.method_after(method);
        if (method == Method::automatic)
            return Failure::stall;
        methods_.push_back(method);
        before = norm;
        double const target =
            incompatible_ <= goal_ / 2 ? 0.9 * (goal_ - incompatible_) : lesser(goal_ / 4, 0.005 * incompatible_);
        double const after = linear_.solve(method, correction_, norm, target, left, norms_);
        if (after < norm || (system.eliminates_isolated() && std::isfinite(after)))
            move_unknown(1);
        if (system.eliminates_isolated() && methods_.size() == 1) // Setting those rows may have raised the residual.
            before = HUGE_VAL;
    }
}

// Each linear solve goes only as far as the last step's progress suggests (Eisenstat and Walker, 1996).
Solver::Failure Solver::newton(double norm) {
    constexpr double shortest_step = 1e-12;
    constexpr double loosest = 0.01;
    if (base_.empty())
        base_ = system.make_plain_vector("the last iterate of solve");
    for (double forcing = loosest; norm > goal_;) {
        linearise();
        double const removable = take_right_side(norm);
        if (norm = norms_.back() = std::hypot(removable, incompatible_); norm <= goal_)
            break;
        bool const ignores_mean = system.is_singular() && incompatible_ == 0;
        if (std::ssize(norms_) > options_.newton_limit)
            return Failure::limit;
        std::vector<double> inner;
        for (auto method = linear_.first_method();; take_right_side(evaluate())) {
            methods_.push_back(method);
            double const target = greater(forcing * removable, goal_ / 4);
            double const after = linear_.solve(method, correction_, removable, target, options_.limit, inner);
            method = linear_.method_after(method);
            if (after <= greater(target, removable / 2) || method == Method::automatic)
                break;
        }

        system.convert(base_, {}, system.unknowns);
        double const before = norm;
        for (double length = 1;; length /= 2) {
            move_unknown(length);
            norm = evaluate();
            if (ignores_mean && std::isfinite(norm)) {
                norm = take_right_side(norm);
                norm = std::hypot(norm, incompatible_);
            }
            if (norm <= (1 - 1e-4 * length) * before)
                break;
            system.convert(system.unknowns, {}, base_);
            mark_written(system.unknowns);
            if (length < shortest_step)
                return Failure::stall;
        }
        norms_.push_back(norm);
        forcing = lesser(loosest, 0.9 * (norm / before) * (norm / before));
        if (ignores_mean) // The next step needs the residual as it is, since its matrix may not be singular.
            norm = evaluate();
    }
    return Failure::none;
}

/// If rounding cannot keep a banded solve from meeting the tolerance, its result needs neither a first guess nor a
/// check. Returns whether that was so.
bool Solver::solve_directly(bool keeps_guess) {
    if (!system.jacobian.is_linear || !system.may_be_direct() ||
        (options_.method != Method::automatic && options_.method != Method::direct))
        return false;
    linearise();
    bool const in_float = system.unknowns[0].field->type == ElementType::float32;
    double const estimate = (in_float ? FLT_EPSILON : 8 * DBL_EPSILON) * system.blocks[0].banded->condition;
    if (!system.is_direct() || estimate > options_.tolerance)
        return false;
    char const* const what = "the residual of a zero guess";
    if (!keeps_guess && FusedColumns::suits(system, *residual)) {
        if (!fused_)
            fused_ = Shared<FusedColumns>(std::in_place, system, residual);
        if (!fused_->solve()) {
            system.clear(system.unknowns);
            check_finite(HUGE_VAL, what);
        }
    } else {
        set_guess_aside();
        check_finite(evaluate(), what);
        system.precondition(system.residuals, system.residuals);
        system.convert(system.unknowns, {}, system.residuals);
        mark_written(system.unknowns);
    }
    norms_ = {1, estimate};
    return true;
}

/// A mean that is ignored must not loosen the tolerance, as far as its own rounding error allows.
double Solver::reference_without_mean(double norm) {
    if (!options_.remove_mean || !system.jacobian.is_linear || !std::isfinite(norm) || options_.tolerance == 0)
        return norm;
    linearise();
    return lesser(greater(take_right_side(norm), 64 * DBL_EPSILON * norm / options_.tolerance), norm);
}

/// Zero solves the equations. Says whether they are known to have no other solution that the first guess would lead to.
bool Solver::is_zero_the_solution() {
    if (!system.jacobian.is_linear)
        return false;
    linearise();
    return !system.is_singular() && (system.blocks.size() > 1 || !system.blocks[0].traits.has_empty_rows);
}

Solver::Failure Solver::iterate_from_guess() {
    set_guess_aside();
    double norm = evaluate();
    reference_ = reference_without_mean(norm);
    bool const has_reference = reference_ > 0 && std::isfinite(reference_);
    double floor = 0;
    if (guess_is_ != Guess::zero && (reference_ != 0 || !is_zero_the_solution())) {
        restore_guess();
        // The first guess then stands in for zero. It may be a solution already, which no step could improve.
        floor = has_reference ? 0 : rounding_floor();
        norm = evaluate();
    }
    if (!has_reference)
        reference_ = norm > 0 && std::isfinite(norm) ? norm : 1;
    check_finite(norm, "the residual of the first guess");
    double points = 0;
    for (auto const& block : system.blocks)
        points += static_cast<double>(product(block.mesh->cells()));
    goal_ = std::max({options_.tolerance * reference_, options_.absolute_tolerance * std::sqrt(points),
                      std::isfinite(floor) ? floor : 0});
    norms_.push_back(norm);
    return norm <= goal_ ? Failure::none : system.jacobian.is_linear ? refine(norm) : newton(norm);
}

void Solver::solve(bool keeps_guess) {
    HeldTraps const unused_lanes_may_hold_anything;
    system.executor.count_threads();
    system.is_transposed = false;
    guess_is_ = Guess::in_place;
    reference_ = 1;
    norms_.clear();
    methods_.clear();
    if (correction_.empty()) // A linear solve has no more use for the residual once it has begun.
        correction_ = system.jacobian.is_linear ? system.residuals : system.make_plain_vector("a correction of solve");
    try {
        auto const failure = solve_directly(keeps_guess) ? Failure::none : iterate_from_guess();
        system.executor.flush();
        record(failure == Failure::none);
        if (!last.converged && options_.must_converge)
            reject({explain_failure(failure)});
    } catch (...) { // The user's preconditioner may throw too.
        system.executor.abandon();
        restore_guess();
        record(false);
        throw;
    }
}

void Solver::record(bool has_converged) {
    if (norms_.empty())
        norms_.push_back(std::nan(""));
    history.clear();
    for (double const norm : norms_)
        history.push_back(norm / reference_);
    last = {has_converged, std::ssize(history) - 1, history.back()};
}

void Solver::solve_linearised(bool is_transposed, Vector const& to, Vector const& from, Vector const& base) {
    HeldTraps const unused_lanes_may_hold_anything;
    linearise();
    system.is_transposed = is_transposed;
    LinearSystem::Scaling const of_rows{-1, true, &Block::weights};
    std::vector<double> norms;
    for (auto method = linear_.first_method();; method = linear_.method_after(method)) {
        if (method == Method::automatic && options_.must_converge) {
            restore_guess();
            throw_error({"the ", is_transposed ? "adjoint" : "tangent", " equation has not converged; ",
                         "raise the limit, or fix any constant that the equations leave free"},
                        norms, norms[0]);
        }
        if (method == Method::automatic)
            break;
        system.convert(system.vector(0), is_transposed ? LinearSystem::Scaling{-1} : of_rows, from);
        system.remove_incompatible_part(system.vector(0));
        double const norm = system.norm(system.vector(0));
        double const target = greater(options_.tolerance, 1e-12) * norm;
        norms.push_back(norm);
        if (linear_.solve(method, correction_, norm, target, options_.limit, norms) <= target)
            break;
    }
    system.convert(to, is_transposed ? LinearSystem::Scaling{1, true, &Block::weights} : LinearSystem::Scaling{},
                   correction_, base);
    system.executor.flush();
    mark_written(to);
}

} // namespace suri::detail::solver
