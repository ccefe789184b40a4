// Steps run in batches, so that they can be fused. Between batches, the ranks agree on every decision that depends on
// the wall clock.
#include "../dataflow.hpp"
#include "../files/run_start.hpp"
#include "loop_checkpoints.hpp"
#include "nesting.hpp"
#include "output_clock.hpp"
#include "progress.hpp"
#include "shared_failure.hpp"
#include "signals.hpp"

#include <suri/run/diagnostics/nan_check.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>

namespace suri::detail {
namespace {

void check_loop_options(io::LoopOptions const& options) {
    auto const need = [](char const* name, double value) {
        if (std::isnan(value) || value < 0)
            fail({"run_loop: ", name, " is ", value, "; it must be 0 or more"});
    };
    need("steps", static_cast<double>(options.steps));
    need("dt", options.dt);
    need("output_steps", static_cast<double>(options.output_steps));
    need("output_time", options.output_time);
    need("checkpoint_steps", static_cast<double>(options.checkpoint_steps));
    need("checkpoint_seconds", options.checkpoint_seconds);
    need("wall_seconds", options.wall_seconds);
}

class Loop {
public:
    Loop(io::State const& state, LoopStep const& step, io::LoopOptions const& options, io::Output const& output)
        : state_(state), step_(step), options_(options), output_(output) {}

    io::LoopResult run() {
        begin();
        auto next = decide();
        while (done_ < options_.steps && next.ending == io::Ending::finished) {
            bool const is_output_time = take_steps(
                std::min({next.batch, options_.steps - done_, steps_until(output_ ? options_.output_steps : 0),
                          steps_until(has_checkpoint() ? options_.checkpoint_steps : 0)}));
            next = decide();
            if (next.is_interrupted)
                break;
            // Output comes first, since a restart from this step will not repeat it.
            if (is_output_time || is_multiple(options_.output_steps) || done_ == options_.steps)
                write_output();
            bool const is_last = done_ == options_.steps || next.ending != io::Ending::finished;
            bool const saves = has_checkpoint() && (is_last || next.saves || is_multiple(options_.checkpoint_steps));
            if (next.checks || saves || is_last)
                check_for_nan();
            if (saves)
                save();
            progress_.show(done_, elapsed(), seconds_per_step(),
                           (elapsed() - first_step_at_) / static_cast<double>(steps_made_), is_last);
        }
        return end(next);
    }

private:
    struct Decision {
        io::Ending ending;
        bool is_interrupted;
        bool saves;
        bool checks;
        Index batch;
    };

    double elapsed() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }
    bool has_checkpoint() const { return !options_.checkpoint.empty(); }
    bool is_multiple(Index interval) const { return interval > 0 && done_ % interval == 0; }
    Index steps_until(Index interval) const { return interval > 0 ? interval - done_ % interval : overflow; }

    double seconds_per_step() const {
        return steps_made_ == 0   ? NAN
               : steps_made_ == 1 ? first_seconds_
                                  : later_seconds_ / static_cast<double>(steps_made_ - 1);
    }

    void begin() {
        done_ = grid_->loop_steps = greater(grid_->loop_steps, 0);
        if (done_ > options_.steps)
            fail({"run_loop: ", options_.restart.empty() ? "the grid" : join({"\"", options_.restart, "\""}),
                  " is already at step ", done_, ", past the end at ", options_.steps,
                  "; the steps count from the first run's start"});
        check_for_nan();
        if (done_ == 0) {
            fresh_run_.emplace();
            write_output();
        }
        saved_at_ = first_step_at_ = elapsed();
    }

    io::LoopResult end(Decision const& last) {
        if (last.is_interrupted && has_checkpoint() && is_root_)
            warn({"a signal has stopped a loop within step ", done_, " of another, so \"", options_.checkpoint,
                  "\" keeps the last whole step that was saved"});
        else if (!last.is_interrupted && steps_made_ == 0 && has_checkpoint())
            save();
        finish_output();
        if (!has_checkpoint())
            checkpoints_.warn_of_overflow();
        // A signal may have come during the last output or checkpoint.
        auto ending = done_ == options_.steps ? io::Ending::finished : last.ending;
        if (decide().ending == io::Ending::signal) {
            ending = io::Ending::signal;
            signals_.mark_reported();
            if (done_ < options_.steps)
                nesting_.interrupt_outer_loops();
        }
        return {ending, done_, seconds_per_step()};
    }

    /// Returns whether the loop must see the grid's time after every step, to set it or to find when output is due.
    bool needs_single_steps() const {
        if (step_.plan == nullptr)
            return true;
        return options_.dt > 0 ? may_read_time(*step_.plan) : has_output_times_ && !has_fixed_time_step(*step_.plan);
    }

    /// Stops early, and returns true, when the grid's time makes output due.
    bool take_steps(Index most) {
        double const before = elapsed();
        Index count = 0;
        bool is_output_time = false;
        while (count < most && !is_output_time && (ranks_ || count == 0 || !nesting_.is_interrupted())) {
            auto const from = options_.dt > 0 || has_output_times_ ? instant_of(grid_) : Instant{};
            Index const steps = takes_single_steps_ ? 1
                                : has_output_times_ ? lesser(most - count, output_clock_.steps_before_output(from.time))
                                                    : most - count;
            auto const advance = [&] { nesting_.within_step([&] { step_.advance(steps); }); };
            if (steps_made_ + count == 0)
                checkpoints_.make_first_step(advance);
            else
                advance();
            if (options_.dt > 0)
                set_time(from, steps);
            count += steps;
            grid_->loop_steps = done_ += steps;
            is_output_time = has_output_times_ && output_clock_.note_steps(from.time, time_of(state_), steps);
        }
        double const seconds = elapsed() - before;
        (steps_made_ == 0 ? first_seconds_ : later_seconds_) += seconds;
        recent_seconds_ = seconds / static_cast<double>(count);
        steps_made_ += count;
        return is_output_time;
    }

    /// Sets the time to `from` plus `dt` for each step, whatever the steps have done to the clock.
    void set_time(Instant const& from, Index steps) const {
        auto to = from;
        for (Index step = 0; step < steps; ++step)
            to = after(to, options_.dt);
        if (double const own = steps_made_ == 0 ? time_of(state_) : from.time;
            own != from.time && std::abs(own - to.time) > 1e-6 * options_.dt && is_root_)
            warn({"run_loop: the step adds ", own - from.time, " to the time, but LoopOptions::dt is ", options_.dt,
                  " and overrides that; give only one of them"});
        set_clock(grid_, to, grid_->step);
    }

    /// Chooses enough steps to fuse, unless a signal would then wait too long. Batches grow gradually, because early
    /// steps may be quicker than the rest.
    Index batch_size() const {
        if (steps_made_ < 2)
            return 1;
        double const seconds = std::max(progress_.batch_seconds(), std::min(16 * recent_seconds_, 1.0));
        double const steps = std::min(seconds, options_.wall_seconds - elapsed()) / recent_seconds_ + 0.5;
        return static_cast<Index>(std::clamp(steps, 1.0, 2 * static_cast<double>(steps_made_)));
    }

    Decision decide() const {
        double const now = elapsed();
        bool const saves = options_.checkpoint_seconds > 0 && now - saved_at_ >= options_.checkpoint_seconds;
        bool const checks = now - checked_at_ >= 50 * check_seconds_; // The NaN checks then take 2% of the time.
        std::uint64_t words[] = {signals_.any_came() && nesting_.may_stop_at_signal(),
                                 nesting_.is_interrupted(),
                                 is_root_ && now >= options_.wall_seconds,
                                 is_root_ && saves,
                                 is_root_ && checks,
                                 static_cast<std::uint64_t>(is_root_ ? batch_size() : 0)};
        if (ranks_) {
            agree(*ranks_, join({"step ", done_, " of a run loop"}));
            ranks_->combine(words, std::ssize(words), Transport::Merge::max);
        }
        auto const [signal, interrupted, is_late, all_save, all_check, batch] = words;
        return {signal != 0 || interrupted != 0 ? io::Ending::signal
                : is_late != 0                  ? io::Ending::wall_time
                                                : io::Ending::finished,
                interrupted != 0, all_save != 0, all_check != 0, static_cast<Index>(batch)};
    }

    void write_output() {
        if (!output_)
            return;
        auto const before = clock_of(grid_);
        with_rescue([&] { output_(done_, background_); });
        // Steps that work out diagnostics must not shift the clock that the loop's own step reads.
        if (grid_->step > before.step)
            set_clock(grid_, Instant{before.time, before.residue}, before.step);
        output_clock_.forget_time_step();
    }

    void finish_output() {
        if (ranks_)
            agree(*ranks_, "the wait for a run loop's output");
        with_rescue([&] { on_all(ranks_, [&] { background_.wait(); }); });
    }

    /// If output fails, this saves the present step to a rescue file. The checkpoint keeps the last step with complete
    /// output.
    void with_rescue(std::function<void()> const& output) {
        if (!has_checkpoint() || steps_made_ == 0 || checkpoints_.saved_step() == done_)
            return output();
        auto const failure = failure_on_any_rank(ranks_, output);
        if (!failure)
            return;
        std::string outcome;
        try {
            outcome = join({"step ", done_, " is saved in \"", checkpoints_.rescue(), "\""});
        } catch (Error const& error) {
            outcome = join({"step ", done_, " is lost: ", error.what()});
        }
        try {
            std::rethrow_exception(failure);
        } catch (std::exception const& error) {
            if (!ranks_ || dynamic_cast<Error const*>(&error) != nullptr)
                throw CommonError(join({error.what(), "; ", outcome}));
            warn({outcome});
            throw;
        }
    }

    void save() {
        finish_output();
        checkpoints_.save();
        saved_at_ = elapsed();
    }

    void check_for_nan() {
        if (!options_.stop_on_nan)
            return;
        agree_on_state(state_of(state_), "a run loop's search for NaN");
        double const before = elapsed();
        for (auto const& field : state_of(state_).fields)
            if (auto const at = find_nan(*field, 0, field->owned()))
                report_nan({"field \"", field->name, "\" holds a NaN at ", on_grid(*grid_, *at)});
        for (auto const& scalar : state_of(state_).scalars)
            if (std::isnan(read_scalar(*scalar)))
                report_nan({"scalar \"", scalar->name, "\" is NaN"});
        checked_at_ = elapsed();
        check_seconds_ = checked_at_ - before;
        last_step_without_nan_ = done_;
    }

    [[noreturn]] void report_nan(Pieces what) const {
        if (steps_made_ == 0)
            throw CommonError(join({join(what), " before the run's first step"}));
        Index const saved = checkpoints_.saved_step();
        throw CommonError(
            join({join(what), " after step ", done_, ", and there was none after step ", last_step_without_nan_,
                  saved < 0 ? "" : join({"; \"", options_.checkpoint, "\" has step ", saved}),
                  "; run with SURI_CHECK_NAN=1 to find the stage that wrote it"}));
    }

    io::State const& state_;
    LoopStep const& step_;
    io::LoopOptions const& options_;
    io::Output const& output_;
    Shared<GridState> grid_ = state_of(state_).grid;
    Shared<Transport> ranks_ = grid_->ranks;
    bool is_root_ = is_root(ranks_);
    bool has_output_times_ = output_ && options_.output_time > 0;
    bool takes_single_steps_ = needs_single_steps();
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    StopSignals signals_;
    LoopNesting nesting_{*grid_, has_checkpoint()};
    LoopCheckpoints checkpoints_{state_of(state_), step_, options_};
    OutputClock output_clock_{options_.output_time};
    Progress progress_{options_.progress && is_root_, options_.steps, options_.bytes_per_step};
    std::optional<FreshRun> fresh_run_;
    io::Background background_;

    Index done_ = 0;
    Index steps_made_ = 0; ///< This counts only the steps of this loop.
    Index last_step_without_nan_ = 0;
    double first_seconds_ = 0;
    double later_seconds_ = 0;
    double recent_seconds_ = 0; ///< This is the time per step in the last batch.
    double check_seconds_ = 0;
    double first_step_at_ = 0;
    double checked_at_ = 0;
    double saved_at_ = 0;
};

} // namespace

io::LoopResult run_loop(io::State const& state, LoopStep const& step, io::LoopOptions const& options,
                        io::Output const& output) {
    if (auto const& ranks = state_of(state).grid->ranks)
        agree(*ranks, join({"a run loop of ", options.steps, " steps\ndt ", exactly(options.dt), "\noutput ",
                            output ? "every " : "never, not every ", options.output_steps, " steps and ",
                            exactly(options.output_time), " of time\nrestart \"", options.restart, "\"\ncheckpoint \"",
                            options.checkpoint, "\" every ", options.checkpoint_steps, " steps\n",
                            options.stop_on_nan ? "a" : "no", " stop on NaN"}));
    check_loop_options(options);
    return Loop(state, step, options, output).run();
}

} // namespace suri::detail
