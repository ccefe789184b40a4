// Checks a user's call of `solve`, and describes the solver to the planner as one opaque stage.
#include "derivatives.hpp"

#include <suri/ranks/collective.hpp>
#include <suri/solve/solve.hpp>

#include <algorithm>

namespace suri::detail::solver {
namespace {

void check_options(stencil::SolveOptions const& options) {
    constexpr int longest_restart = 1000;
    if (!is_finite(options.tolerance + options.absolute_tolerance) || options.tolerance < 0 ||
        options.absolute_tolerance < 0)
        fail({"solve: the tolerance is ", options.tolerance, " and the absolute tolerance is ",
              options.absolute_tolerance, "; both must be finite, and 0 or more"});
    if (options.limit < 1 || options.newton_limit < 1)
        fail({"solve: limit is ", options.limit, " and newton_limit is ", options.newton_limit,
              "; both must be 1 or more"});
    if (options.restart < 1 || options.restart > longest_restart)
        fail({"solve: restart is ", options.restart, "; it must be from 1 to ", longest_restart});
}

std::string describe_options(stencil::SolveOptions const& options) {
    return join({"tolerances ", exactly(options.tolerance), " and ", exactly(options.absolute_tolerance),
                 ", and options ", options.limit, ", ", options.newton_limit, ", ", options.restart, ", ",
                 Vec<4>(static_cast<int>(options.method), static_cast<int>(state_of(options.preconditioner).kind),
                        int{options.remove_mean}, int{options.must_converge})});
}

} // namespace

void add_residuals(StageBuilder& stage, StageState const& unknowns) {
    for (auto const& unknown : unknowns.arguments) {
        auto const& field = *unknown.field;
        if (std::ranges::count(unknowns.arguments, unknown.field, &Argument::field) > 1)
            fail({"solve: \"", field.name, "\" is among the unknowns of \"", unknowns.name, "\" twice; give it once"});
        auto const region = intersection(unknown.region, field.owned());
        if (region.empty())
            fail({"solve: the region of \"", field.name,
                  "\" has no points that its walls do not set, so there is nothing to solve for"});
        auto const residual = field_without_storage(field.grid, "the residual of " + field.name, field.location,
                                                    ElementType::float64, {});
        residual->support = field.support;
        residual->may_hold_nan = true;
        stage.add(FieldPart{residual, region});
    }
}

Shared<StageState> make_solve(BackendTable const& backend_table, Shared<StageState> const& residual, int count,
                              stencil::SolveOptions const& options) {
    check_options(options);
    auto const stage = stage_around(*plan_stages({residual}), "solve of " + residual->name);
    stage->details = describe_options(options);
    if (auto const& ranks = residual->grid->ranks)
        agree(*ranks, join({"the stage \"", stage->name, "\"\n", stage->details}));
    Shared<Solver> const solver(std::in_place, backend_table, residual, count, options);
    if (auto const& step = solver->system.users_step) {
        stage->halo = max(stage->halo, step->halo);
        stage->ghost_widths = wider(stage->ghost_widths, step->ghost_widths);
    }
    auto const is_among = [](Argument const& argument, Vector const& parts) {
        return std::ranges::count(parts, argument.field, &Part::field) > 0;
    };
    std::erase_if(stage->arguments,
                  [&](Argument const& argument) { return is_among(argument, solver->system.residuals); });
    for (auto& argument : stage->arguments) {
        argument.written = is_among(argument, solver->system.unknowns);
        for (auto const& read : residual->arguments)
            if (read.field && read.field == argument.field)
                argument.offsets = hull(argument.offsets, read.offsets);
    }
    stage->attachments.set(Shared<autodiff::Rules>(std::in_place, derivative_rules(solver, *stage)));
    stage->action = solver;
    return stage;
}

stencil::Convergence convergence_of(StageState const& solve) {
    return static_cast<Solver const&>(*solve.action).last;
}

std::vector<double> history_of(StageState const& solve) {
    return static_cast<Solver const&>(*solve.action).history;
}

} // namespace suri::detail::solver
