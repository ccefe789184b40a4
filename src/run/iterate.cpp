// Repeats a plan until its residual is small, and describes such a repetition to the planner as one stage.
#include <suri/analysis/wall_formula.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/iterate.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

void check_options(char const* call, stencil::IterateOptions const& options) {
    if (options.limit < 1 || options.every < 1 || options.tolerance < 0 || std::isnan(options.tolerance))
        fail({call, ": tolerance ", options.tolerance, ", limit ", options.limit, " and every ", options.every,
              "; the first must be 0 or more, and the others 1 or more"});
}

stencil::Convergence converge(stencil::IterateOptions const& options, Residual& residual, auto const& take_steps) {
    stencil::Convergence state;
    do {
        Index const count = lesser(options.every, options.limit - state.iterations);
        take_steps(count);
        state.iterations += count;
        state.residual = residual();
    } while (state.residual > options.tolerance && state.iterations < options.limit);
    state.converged = state.residual <= options.tolerance;
    return state;
}

class Iteration final : public Action {
public:
    Iteration(Kernels const& kernels, Shared<Plan> const& plan, stencil::IterateOptions const& options,
              Shared<Residual> const& residual)
        : kernels_(kernels), plan_(plan), options_(options), residual_(residual) {}

    void run(StageState const& stage) override {
        last = converge(options_, *residual_,
                        [&](Index count) { run_within_step(kernels_, *plan_, count, options_.run); });
        if (!last.converged && options_.must_converge)
            throw CommonError(
                join({"stage \"", stage.name, "\" has the residual ", last.residual, " after ", last.iterations,
                      " iterations in step ", stage.grid->step, ", and its tolerance is ", options_.tolerance,
                      std::isnan(last.residual) ? "; the iteration may be unstable"
                                                : "; raise the limit, or set must_converge to false"}));
    }

    stencil::Convergence last;

private:
    Kernels kernels_;
    Shared<Plan> plan_;
    stencil::IterateOptions options_;
    Shared<Residual> residual_;
};

/// Collects what a list of stages does as a whole. A field or a scalar counts as read unless it is first overwritten.
class Summariser {
public:
    explicit Summariser(StageState& summary) : summary_(summary) {}

    void add(StageState const& stage) {
        for (auto const& argument : stage.arguments) {
            if (argument.field)
                for_wall_arguments(*argument.field, [&](Argument const& of_wall) { note(of_wall, true); });
            // Beyond its region, a field that keeps a rate is always zero.
            bool const keeps_rate =
                std::ranges::count(stage.arguments, &argument - stage.arguments.data(), &Argument::rate_slot) > 0;
            bool const replaces =
                argument.written && !argument.evolves &&
                (!argument.field || keeps_rate ||
                 (stage.kind == StageState::Kind::stencil && argument.region == argument.field->owned()));
            note(argument, !argument.offsets.empty() || !replaces);
        }
    }

private:
    void note(Argument const& argument, bool is_read) {
        if ((!argument.field && !argument.scalar) || (argument.field && argument.field->is_metric()))
            return;
        auto known = std::ranges::find_if(summary_.arguments, [&](Argument const& other) {
            return argument.field ? other.field == argument.field
                                  : other.scalar && other.scalar->data == argument.scalar->data;
        });
        if (known == summary_.arguments.end())
            known = summary_.arguments.insert(known, {.role = argument.field ? Role::field : Role::scalar,
                                                      .field = argument.field,
                                                      .scalar = argument.scalar,
                                                      .offsets = {{}, Vec<3>::all(is_read ? 1 : 0)},
                                                      .region = argument.field ? argument.field->owned() : Box<3>{}});
        known->written |= argument.written;
        known->takes_spare |= argument.target != 0 || argument.takes_spare;
    }

    StageState& summary_;
};

} // namespace

stencil::Convergence iterate_plan(Kernels const& kernels, Plan const& plan, stencil::IterateOptions const& options,
                                  Residual& residual) {
    check_options("iterate", options);
    return converge(options, residual, [&](Index count) { run_plan(kernels, plan, count, options.run); });
}

Stages repeat_stages(Stages const& stages, Index count) {
    constexpr Index most_stages = 4096;
    if (count < 1 || count > most_stages / greater(std::ssize(stages), 1))
        fail({"repeated: ", count, " times ", std::ssize(stages),
              " stages; the count must be 1 or more, and the stages at most ", most_stages,
              " in all, so use inner_iteration for more"});
    auto timeless = stages;
    for (auto& stage : timeless) {
        if (!is_tick(*stage))
            continue;
        // The tick of an integrator must still end its substep, and show that the integrator reads dt.
        Shared<StageState> const idle(std::in_place, StageState::Kind::scalars, stage->name);
        idle->grid = stage->grid;
        idle->trace = [] {};
        for (auto const& argument : stage->arguments)
            if (argument.scalar && !argument.written)
                idle->arguments.push_back(argument);
        idle->ends_substep = stage->ends_substep;
        stage = idle;
    }
    Stages all;
    for (; count > 0; --count)
        all.insert(all.end(), timeless.begin(), timeless.end());
    return all;
}

Shared<StageState> stage_around(Plan const& plan, std::string const& name) {
    Shared<StageState> const stage(std::in_place, StageState::Kind::opaque, name);
    stage->grid = plan.grid;
    stage->halo = plan.halo;
    stage->ghost_widths = plan.ghost_widths;
    for (Summariser summariser(*stage); auto const& planned : plan.stages)
        summariser.add(*planned.stage);
    return stage;
}

Shared<StageState> make_inner_iteration(Kernels const& kernels, Stages const& stages,
                                        stencil::IterateOptions const& options, Shared<Residual> const& residual) {
    check_options("inner_iteration", options);
    auto const plan = plan_stages(repeat_stages(stages, 1));
    auto const iteration = stage_around(*plan, "iteration of " + stages[0]->name);
    iteration->action = Shared<Iteration>(std::in_place, kernels, plan, options, residual);

    return iteration;
}

stencil::Convergence last_convergence(StageState const& iteration) {
    return static_cast<Iteration const&>(*iteration.action).last;
}

} // namespace suri::detail
