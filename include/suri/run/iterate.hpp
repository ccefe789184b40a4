// Repeats a step until a residual is small enough, either at once or as a stage of another step.
#pragma once

#include <suri/run/run.hpp>

namespace suri {
namespace stencil {

struct IterateOptions {
    double tolerance = 0;
    Index limit = 0;  ///< There are at most this many iterations.
    Index every = 10; ///< The residual is computed once in this many iterations.
    RunOptions run{};
    bool must_converge = true; ///< An `inner_iteration` throws if it ends above the tolerance, unless this is false.
};

struct [[nodiscard]] Convergence {
    bool converged = false;
    Index iterations = 0;
    double residual = 0;
};

/// This stage repeats a step until a residual is small enough.
template <Backend Acc>
class InnerIteration : public Stage<Acc> {
public:
    using Stage<Acc>::Stage;
};

} // namespace stencil

namespace detail {

/// Gives compiled code a user's function that returns a residual.
class Residual {
public:
    virtual double operator()() = 0;

protected:
    ~Residual() = default;
};

template <class Function>
class ResidualOf final : public Residual {
public:
    explicit ResidualOf(Function function) : function_(function) {}
    double operator()() override { return function_(); }

private:
    Function function_;
};

stencil::Convergence iterate_plan(Kernels const& kernels, Plan const& plan, stencil::IterateOptions const& options,
                                  Residual& residual);

/// Returns an opaque stage that reads and writes all that the plan does. Its action is left for the caller to set.
Shared<StageState> stage_around(Plan const& plan, std::string const& name);

Shared<StageState> make_inner_iteration(Kernels const& kernels, Stages const& stages,
                                        stencil::IterateOptions const& options, Shared<Residual> const& residual);
stencil::Convergence last_convergence(StageState const& iteration);

/// Returns `count` copies of the stages, in which no tick moves the clock.
Stages repeat_stages(Stages const& stages, Index count);

} // namespace detail

namespace stencil {

/// Runs the step until `residual()` is at most the tolerance or is NaN, or until the limit is reached. It calls
/// `residual` once in `every` iterations, and at the limit. Each iteration counts as a step of the grid.
template <Backend Acc, class... Signatures, std::invocable Residual>
Convergence iterate(Step<Acc, Signatures...> const& step, IterateOptions const& options, Residual&& residual) {
    detail::ResidualOf<Residual&> given(residual);
    return detail::iterate_plan(detail::kernels_of<Acc>(), *detail::state_of(step), options, given);
}

/// Makes a stage that does what `iterate` does, while the grid's time and step number stand still.
template <StepParts Parts, std::invocable Residual>
    requires std::copy_constructible<Residual>
auto inner_iteration(Parts const& parts, IterateOptions const& options, Residual const& residual) {
    using Acc = detail::BackendIn<Parts>;
    return InnerIteration<Acc>(detail::make_inner_iteration(
        detail::kernels_of<Acc>(), detail::stages_of(parts), options,
        detail::Shared<detail::ResidualOf<std::decay_t<Residual>>>(std::in_place, residual)));
}

/// Says how the stage's last run ended.
template <Backend Acc>
Convergence convergence(InnerIteration<Acc> const& stage) {
    return detail::last_convergence(*detail::state_of(stage));
}

/// Makes a step that runs the parts `count` times, while the grid's time stands still. Unlike `inner_iteration`, it can
/// be fused and differentiated.
template <StepParts Parts>
auto repeated(Parts const& parts, Index count) {
    return detail::step_of(typename detail::PartContents<Parts>::type{},
                           detail::plan_stages(detail::repeat_stages(detail::stages_of(parts), count)));
}

} // namespace stencil
} // namespace suri
