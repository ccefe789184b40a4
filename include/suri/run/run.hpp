#pragma once

#include <suri/run/kernels.hpp>
#include <suri/run/step.hpp>
#include <suri/schedule/time_block.hpp>

namespace suri {
namespace stencil {

struct RunOptions {
    /// The most steps in one pass over memory: 1 takes a stage at a time, and 0 leaves it to SURI_FUSED_STEPS or the
    /// model.
    int fused_steps = 0;
    /// Looks at all that each stage writes, and throws at the first NaN. So does SURI_CHECK_NAN=1 in the environment.
    bool check_nan = false;
    /// Whether a stage computes its rank's interior while its halos travel. No result depends on it.
    bool hide_exchanges = true;
    /// If it has steps, this replaces the model's choice wherever the step can be fused. No result depends on it.
    Tiles tiles{};
    /// If there is one, here or in SURI_TUNING_FILE, the first passes time the model's best schedules, and it keeps the
    /// winner.
    std::string tuning_file{};
    /// Whether a CPU takes subnormal numbers for zero during the run, as under `FlushToZero`. A GPU computes them at
    /// full speed, and keeps them.
    bool flush_to_zero = false;
};

} // namespace stencil

namespace detail {

/// Says whether SURI_CHECK_NAN is set.
bool asked_to_check_nan();

/// With what the environment adds. Throws if any is out of range.
stencil::RunOptions effective_options(stencil::RunOptions options);

void run_plan(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options);

/// It does not count as a step.
void run_once(Kernels const& kernels, Shared<StageState> const& stage, bool may_check_nan = false);

} // namespace detail

namespace stencil {

/// Runs the step `count` times, and returns when that is done.
template <Backend Acc, class... Signatures>
void run(Step<Acc, Signatures...> const& step, Index count = 1, RunOptions const& options = {}) {
    detail::run_plan(detail::kernels_of<Acc>(), *detail::state_of(step), count, options);
}

/// Runs one stage, to set fields up or to derive others. The grid's step number stays as it is.
template <Backend Acc, class Signature>
void run(Stage<Acc, Signature> const& stage) {
    detail::run_once(detail::kernels_of<Acc>(), detail::state_of(stage), true);
}

} // namespace stencil
} // namespace suri
