// The loop round a long run: progress, output, checkpoints and clean stops.
#pragma once

#include <suri/io/background.hpp>
#include <suri/io/state.hpp>

#include <limits>

namespace suri::io {

struct LoopOptions {
    /// Where the loop ends. It counts all steps that loops have made on the grid, those before a restart too.
    Index steps = 0;
    /// If it is not zero, each step adds this to the grid's time, in place of any `tick`. Unlike a `tick`, that lets a
    /// GPU fuse, but only steps that do not read the time.
    double dt = 0;

    /// Output is due at the start, at the end, at multiples of so many steps, and at the first step that reaches each
    /// multiple of so much of the grid's time. Zero turns either interval off.
    Index output_steps = 0;
    double output_time = 0;

    /// A checkpoint to load first.
    std::string restart{};
    /// One to save at the end, at a stop, at multiples of so many steps and after so many seconds. Zero turns either
    /// interval off.
    std::string checkpoint{};
    Index checkpoint_steps = 0;
    double checkpoint_seconds = 600;

    /// The loop stops after so many seconds. The last checkpoint comes on top.
    double wall_seconds = std::numeric_limits<double>::infinity();
    /// Whether a NaN in the state is an error.
    bool stop_on_nan = true;

    /// On standard error. It shows T_eff if it knows the bytes that a step has to move.
    bool progress = true;
    double bytes_per_step = 0;

    stencil::RunOptions run{};

    /// Checkpoints also hold what the step carries from one step to the next, even if the state does not name it.
    /// These fields and scalars, and the receivers of these fields, are exempt: a restart leaves them as they are.
    std::vector<std::string> unsaved{};
};

enum class Ending : std::uint8_t { finished, signal, wall_time };

struct LoopResult {
    /// It is `signal` whenever one has come, even after the last step.
    Ending ending;
    /// As `LoopOptions::steps` counts them.
    Index steps_done;
    /// Of stepping alone, or NaN for no steps. The first also allocates, so it counts only if it is the only one.
    double seconds_per_step;
};

/// Called on all ranks when output is due. The loop waits for what it submits before each checkpoint, and at its end.
using Output = std::function<void(Index step, Background& background)>;

} // namespace suri::io

namespace suri::detail {

struct LoopStep {
    std::function<void(Index count)> advance;
    Plan const* plan = nullptr; ///< null for a function, which may do anything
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
    detail::LoopStep const whole{advance, &*detail::state_of(step), detail::kernels_of<Acc>()};
    return detail::run_loop(state, whole, options, output);
}

/// Likewise, where one step of the loop is a call of `step()`.
template <std::invocable Function>
LoopResult run_loop(State const& state, Function step, LoopOptions const& options, Output const& output = {}) {
    auto const advance = [&](Index count) {
        for (; count > 0; --count)
            step();
    };
    return detail::run_loop(state, detail::LoopStep{advance}, options, output);
}

} // namespace suri::io
