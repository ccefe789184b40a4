// Runs steps and stages.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/run/step.hpp>
#include <suri/schedule/time_block.hpp>

namespace suri {
namespace stencil {

struct RunOptions {
    /// Temporal blocking takes at most this many steps in one pass over memory. With 1, the run takes a stage at a
    /// time, and 0 leaves the choice to SURI_FUSED_STEPS or to Suri.
    int fused_steps = 0;
    /// The run then looks at all that each stage writes, and throws at the first NaN. SURI_CHECK_NAN=1 in the
    /// environment does the same.
    bool check_nan = false;
    /// This says whether a stage computes its rank's interior while its halos travel. No result depends on it.
    bool hide_exchanges = true;
    /// If these tiles have steps, they replace Suri's choice wherever the step can be fused. No result depends on
    /// them.
    Tiles tiles{};
    /// A long run times the most promising schedules as it goes. A file that is named here or in SURI_TUNING_FILE keeps
    /// the winner for later programs.
    std::string tuning_file{};
    /// This says whether a CPU takes subnormal numbers for zero during the run, as under `FlushToZero`. A GPU computes
    /// them at full speed, and keeps them.
    bool flush_to_zero = false;
};

} // namespace stencil

namespace detail {

/// Says whether SURI_CHECK_NAN is set.
bool asked_to_check_nan();

/// Returns the options with what the environment adds. Throws if any option is out of range.
stencil::RunOptions effective_options(stencil::RunOptions options);

void run_plan(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options);

/// Runs a plan as a part of another step, so the step number stands still.
void run_within_step(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options);

/// Runs a single stage, which does not count as a step.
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
