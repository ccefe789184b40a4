// The run loop drives a long run. It reports progress, calls for output, saves checkpoints and stops cleanly.
#pragma once

#include <suri/io/background.hpp>
#include <suri/io/state.hpp>

#include <limits>

namespace suri::io {

struct LoopOptions {
    /// The loop ends at this step. All steps that loops have made on the grid count, including those before a restart.
    Index steps = 0;
    /// If this is not zero, each step adds it to the grid's time, overriding any `tick`. Unlike a `tick`, it lets a GPU
    /// fuse steps, provided that they do not read the time.
    double dt = 0;

    /// Output is due at the start, at the end, at multiples of `output_steps`, and at the first step that reaches each
    /// multiple of `output_time`. Zero turns either interval off.
    Index output_steps = 0;
    double output_time = 0;

    /// The loop first loads this checkpoint.
    std::string restart{};
    /// The loop saves this checkpoint at the end, at a stop, at multiples of `checkpoint_steps`, and every
    /// `checkpoint_seconds`. Zero turns either interval off.
    std::string checkpoint{};
    Index checkpoint_steps = 0;
    double checkpoint_seconds = 600;

    /// The loop stops after so many seconds. Saving the last checkpoint takes additional time.
    double wall_seconds = std::numeric_limits<double>::infinity();
    /// If set, a NaN in the state is an error.
    bool stop_on_nan = true;

    /// Progress goes to standard error. It includes T_eff if `bytes_per_step` says how many bytes a step has to move.
    bool progress = true;
    double bytes_per_step = 0;

    stencil::RunOptions run{};

    /// Checkpoints also hold what the step carries from one step to the next, even if the state does not name it.
    /// These fields and scalars, and the receivers of these fields, are exempt: a restart leaves them as they are.
    std::vector<std::string> unsaved{};
};

enum class Ending : std::uint8_t { finished, signal, wall_time };

struct LoopResult {
    /// This is `signal` whenever a signal has come, even after the last step.
    Ending ending;
    /// This counts steps as `LoopOptions::steps` does.
    Index steps_done;
    /// This is the time of the steps alone, or NaN for no steps. The first step also allocates memory, so it counts
    /// only if it is the only step.
    double seconds_per_step;
};

/// The loop calls this on all ranks when output is due. Before each checkpoint and at its end, the loop waits for the
/// tasks that were submitted to `background`.
using Output = std::function<void(Index step, Background& background)>;

} // namespace suri::io

namespace suri::detail {

struct LoopStep {
    std::function<void(Index count)> advance;
    Plan const* plan = nullptr; ///< This is null if the step is a function, which may do anything.
    Kernels kernels{};
};

io::LoopResult run_loop(io::State const& state, LoopStep const& step, io::LoopOptions const& options,
                        io::Output const& output);

} // namespace suri::detail

namespace suri::io {

/// Runs the step until `options.steps` are done, or until SIGTERM, SIGINT, SIGHUP or SIGUSR1 reaches any rank, or the
/// wall time is up. All ranks call it, and all stop at the same step. `state` is all that a restart needs and set-up
/// does not make.
template <Backend Acc, class... Signatures>
LoopResult run_loop(State const& state, stencil::Step<Acc, Signatures...> const& step, LoopOptions const& options,
                    Output const& output = {}) {
    auto const advance = [&](Index count) { stencil::run(step, count, options.run); };
    detail::LoopStep const loop_step{advance, &complete(*detail::state_of(step)), detail::kernels_of<Acc>()};
    return detail::run_loop(state, loop_step, options, output);
}

/// Runs the same loop, but each step is one call of `step()`.
template <std::invocable Function>
LoopResult run_loop(State const& state, Function step, LoopOptions const& options, Output const& output = {}) {
    auto const advance = [&](Index count) {
        for (; count > 0; --count)
            step();
    };
    return detail::run_loop(state, detail::LoopStep{advance}, options, output);
}

} // namespace suri::io
