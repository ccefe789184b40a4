// What a solve says: its errors, and its lines for `explain`.
#include "solver.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/ranks/collective.hpp>

#include <cmath>
#include <cstdio>

namespace suri::detail::solver {
namespace {

using stencil::Method;

std::string briefly(double number) {
    char text[32];
    std::snprintf(text, sizeof text, "%.3g", number);
    return text;
}

/// Lists the first few residuals and the last few.
std::string describe_history(std::vector<double> const& history) {
    constexpr std::size_t shown = 5;
    std::string text;
    for (std::size_t nth = 0; nth < history.size(); ++nth)
        if (nth < shown || nth + shown >= history.size())
            text += (nth == 0 ? "" : ", ") + briefly(history[nth]);
        else if (nth == shown)
            text += ", ...";
    return text;
}

} // namespace

void Solver::reject_incompatible() {
    reject({"the problem is singular, since adding a constant to \"", system.unknowns[0].field->name,
            "\" changes nothing, and its right side is incompatible: the residual's mean alone is ",
            briefly(incompatible_ / reference_), " of the norm for a zero guess; ",
            "make the sources and the flux through the walls add up to zero, or set remove_mean"});
}

/// Throws unless the norm is finite, and names the argument that is to blame if there is one.
void Solver::check_finite(double norm, char const* what) {
    if (std::isfinite(norm))
        return;
    std::string culprit;
    auto const& block = system.blocks[0];
    depends_on(*residual, [&](Argument const& argument) {
        if (argument.written || !culprit.empty())
            return false;
        if (auto const& field = argument.field) {
            block.mesh->executor.run(CountNonFinite{{}, Part{field}.values()},
                                     intersection(field->held(), field->owned()));
            if (system.executor.take_sums()[0] > 0)
                culprit = join({"\"", field->name, "\" holds a NaN or an infinity"});
        } else if (double const value = argument.scalar ? read_scalar(*argument.scalar) : argument.number;
                   !std::isfinite(value)) {
            culprit = join({argument.scalar ? "\"" + argument.scalar->name + "\"" : "a number among its arguments",
                            " is ", value});
        }
        return false;
    });

    reject({what, " is not finite, ",
            culprit.empty() ? "though its arguments are; look for a division by zero, a "
                              "function outside its domain, or values beyond 1e150, also among the ghosts beyond a wall"
                            : "since " + culprit});
}

void Solver::reject(Pieces cause) {
    record(false);
    throw_error(cause, norms_, reference_);
}

void Solver::throw_error(Pieces cause, std::vector<double> norms, double reference) const {
    for (double& norm : norms)
        norm /= reference;
    throw CommonError(join({"stage \"solve of ", residual->name, "\" in step ", residual->grid->step, ": ", join(cause),
                            "\nthe history of the relative residual: ", describe_history(norms)}));
}

std::string Solver::explain_failure(Failure failure) {
    bool const is_linear = system.jacobian.is_linear;
    auto const first = methods_.empty() ? linear_.first_method() : methods_.front();
    auto text = join({is_linear ? LinearSolver::name_of(first) : "Newton's method",
                      is_linear && !methods_.empty() && methods_.back() != first ? ", and then GMRES," : "",
                      " did not converge: the residual is ", briefly(last.residual), " after ", last.iterations,
                      last.iterations == 1 ? " iteration" : " iterations", ", and the tolerance is ",
                      options_.tolerance, "; "});
    for (auto const& block : system.blocks) {
        auto const& name = block.unknown.field->name;
        if (system.blocks.size() > 1 && block.traits.has_only_empty_rows)
            text += join({"the residual for \"", name,
                          "\" lacks that unknown, so check the residuals' order, or give a preconditioner; "});
        else if (system.blocks.size() == 1 && block.traits.has_empty_rows)
            text += join({"at some points the residual does not depend on \"", name, "\", so it must be zero there, ",
                          "and the sources must add up to zero in each region that those points cut off; "});
    }
    if (double const floor = rounding_floor(); norms_.back() <= floor)
        return text + join({"rounding errors in the equation's terms reach ", briefly(floor / reference_),
                            ", so raise the tolerance, or give all points' equations terms of like size",
                            has_floats() ? ", or use fields of doubles" : ""});
    if (failure == Failure::limit && norms_.back() < norms_.front())
        return text + (is_linear ? "raise the limit" : "raise newton_limit") + ", or set must_converge to false";
    if (is_linear)
        return text + "it no longer falls, so the equations may have no solution";
    return text + (system.is_singular() ? "its Jacobian is singular, and " : "") +
           "no step lowers it, so start from a better guess, if there is a solution";
}

std::string Solver::describe() const {
    std::string text = "  solves for";
    for (auto const& unknown : system.unknowns)
        text += join({&unknown == system.unknowns.data() ? " \"" : ", \"", unknown.field->name, "\""});
    text += system.jacobian.is_linear
                ? "; the residual is linear\n  method: "
                : "; the residual is nonlinear\n  method: Newton's, with a line search, and in each step ";
    bool const is_open =
        !system.is_updated() && (options_.method == Method::automatic || options_.method == Method::direct);
    auto const method = is_open && system.may_be_direct() ? Method::direct : linear_.first_method();
    if (method == Method::direct)
        text += join({"a direct banded solve along ", axis_name(system.blocks[0].band_axis()),
                      fused_ ? fused_->describe() : "", "\n"});
    else
        text +=
            join({is_open && method == Method::bicgstab
                      ? "conjugate gradients if the first solve finds the operator symmetric, and otherwise BiCGStab"
                      : LinearSolver::name_of(method),
                  "\n  preconditioner: ", system.describe_preconditioner()});
    if (system.is_updated() && system.is_singular())
        text += "  the problem is singular, so the unknown keeps its mean\n";
    if (!history.empty())
        text += join({"  last solve: ", last.iterations, last.iterations == 1 ? " iteration" : " iterations",
                      " to a residual of ", briefly(last.residual),
                      !methods_.empty() && methods_.back() != method ? ", after a change to GMRES" : "",
                      "\n  matrices built so far: ", system.builds, "\n"});
    return text;
}

} // namespace suri::detail::solver
