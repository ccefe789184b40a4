// Steps run in batches, so that they can be fused. Between two, the ranks settle on all that rests on a clock.
#include "hdf5/store.hpp"
#include "progress.hpp"
#include "signals.hpp"

#include <suri/grid/coordinates.hpp>
#include <suri/io/checkpoint.hpp>
#include <suri/io/loop.hpp>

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

/// Chooses batches that do not run past the step at which the grid's time calls for output.
class OutputClock {
public:
    OutputClock(double interval, double time) : interval_(interval), time_(time) {}

    /// While the time step changes, it goes only half the way at once, and no further than the step changes by a tenth.
    Index longest_batch() const {
        if (interval_ == 0)
            return overflow;
        if (dt_ <= 0)
            return 1;
        double const steps = ((period(time_) + 1) * interval_ - time_) / dt_;
        double const safe = is_steady_ ? steps + 1e-6 : std::min(steps / 2, 0.1 / drift_);
        return static_cast<Index>(std::clamp(safe, 1.0, std::min(4 * static_cast<double>(last_batch_), 1e9)));
    }

    /// Returns whether output is due.
    bool advance_to(double time, Index steps) {
        if (interval_ == 0)
            return false;
        double const dt = (time - time_) / static_cast<double>(steps);
        is_steady_ = std::abs(dt - dt_) < 1e-6 * dt;
        drift_ = std::abs(dt - dt_) / (std::abs(dt) + 1e-300) / static_cast<double>(lesser(steps, last_batch_));
        last_batch_ = is_steady_ ? greater(last_batch_, steps) : steps;
        dt_ = dt;
        has_moved_ |= dt != 0;
        if (!has_moved_ && ++idle_steps_ == 16)
            fail({"run_loop: output is to come at times, but the steps leave the grid's time as it is; add a tick, ",
                  "or count the output in steps"});
        return period(time) > period(std::exchange(time_, time));
    }

private:
    /// A sum of time steps may fall just short of where it should be.
    double period(double time) const { return std::floor(time / interval_ * (1 + (time > 0 ? 1e-11 : -1e-11))); }

    double interval_;
    double time_;
    double dt_ = 0;
    double drift_ = 0; ///< the time step's relative change in a step
    bool is_steady_ = false;
    Index last_batch_ = 1;
    bool has_moved_ = false;
    int idle_steps_ = 0;
};

class Loop {
public:
    Loop(io::State const& state, io::LoopOptions const& options, io::Output const& output)
        : state_(state), options_(options), output_(output),
          progress_(options.progress && is_root_, options.steps, options.bytes_per_step) {}

    io::LoopResult run(std::function<void(Index)> const& advance) {
        begin();
        OutputClock clock(output_ ? options_.output_time : 0, time_of(state_));
        auto next = decide();
        while (done_ < options_.steps && next.ending == io::Ending::finished) {
            Index const count = std::min({next.batch, options_.steps - done_, clock.longest_batch(),
                                          steps_until(output_ ? options_.output_steps : 0),
                                          steps_until(options_.checkpoint.empty() ? 0 : options_.checkpoint_steps)});
            take_steps(advance, count);
            next = decide();
            bool const is_last = done_ == options_.steps || next.ending != io::Ending::finished;
            bool const saves =
                !options_.checkpoint.empty() && (is_last || next.saves || is_multiple(options_.checkpoint_steps));
            // Output comes first, since a restart from this step will not repeat it.
            if (clock.advance_to(time_of(state_), count) || is_multiple(options_.output_steps) ||
                done_ == options_.steps)
                write_output();
            if (next.checks || saves || is_last)
                look_for_nan();
            if (saves)
                save();
            progress_.show(done_, elapsed(), seconds_per_step(),
                           (elapsed() - first_step_at_) / static_cast<double>(made_), is_last);
        }
        if (made_ == 0 && !options_.checkpoint.empty())
            save();
        finish_output();
        return {done_ == options_.steps ? io::Ending::finished : next.ending, done_, seconds_per_step()};
    }

private:
    struct Decision {
        io::Ending ending;
        bool saves;
        bool checks;
        Index batch;
    };

    double elapsed() const { return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }
    bool is_multiple(Index interval) const { return interval > 0 && done_ % interval == 0; }
    Index steps_until(Index interval) const { return interval > 0 ? interval - done_ % interval : overflow; }

    double seconds_per_step() const {
        return made_ == 0 ? NAN : made_ == 1 ? first_seconds_ : later_seconds_ / static_cast<double>(made_ - 1);
    }

    void begin() {
        if (!options_.checkpoint.empty()) {
            start_hdf5(options_.checkpoint);
            on_root(ranks_, [&] { Draft const trial(options_.checkpoint); }); // now, and not after hours
        }
        if (!options_.restart.empty())
            io::load(options_.restart, state_);
        done_ = grid_->loop_steps = greater(grid_->loop_steps, 0);
        if (done_ > options_.steps)
            fail({"run_loop: ", options_.restart.empty() ? "the grid" : join({"\"", options_.restart, "\""}),
                  " is already at step ", done_, ", past the end at ", options_.steps,
                  "; the steps count from the first run's start"});
        look_for_nan();
        if (done_ == 0)
            write_output();
        saved_at_ = first_step_at_ = elapsed();
    }

    void take_steps(std::function<void(Index)> const& advance, Index count) {
        double const before = elapsed();
        advance(count);
        double const seconds = elapsed() - before;
        (made_ == 0 ? first_seconds_ : later_seconds_) += seconds;
        recent_seconds_ = seconds / static_cast<double>(count);
        made_ += count;
        grid_->loop_steps = done_ += count;
        if (options_.dt > 0)
            set_clock(grid_, {static_cast<double>(done_) * options_.dt, 0}, grid_->step);
    }

    /// Enough steps to fuse, unless a signal would have to wait too long for them. Early steps may be quicker than the
    /// rest.
    Index batch_size() const {
        if (made_ < 2)
            return 1;
        double const seconds = std::max(progress_.batch_seconds(), std::min(16 * recent_seconds_, 1.0));
        double const steps = std::min(seconds, options_.wall_seconds - elapsed()) / recent_seconds_ + 0.5;
        return static_cast<Index>(std::clamp(steps, 1.0, 2 * static_cast<double>(made_)));
    }

    Decision decide() const {
        double const now = elapsed();
        bool const saves = options_.checkpoint_seconds > 0 && now - saved_at_ >= options_.checkpoint_seconds;
        bool const checks = now - checked_at_ >= 50 * check_seconds_; // so that they cost 2%
        std::uint64_t words[] = {signals_.any_came(), is_root_ && now >= options_.wall_seconds, is_root_ && saves,
                                 is_root_ && checks, static_cast<std::uint64_t>(is_root_ ? batch_size() : 0)};
        if (ranks_) {
            agree(*ranks_, join({"step ", done_, " of a run loop"}));
            ranks_->combine(words, std::ssize(words), Transport::Merge::max);
        }
        return {words[0] != 0   ? io::Ending::signal
                : words[1] != 0 ? io::Ending::wall_time
                                : io::Ending::finished,
                words[2] != 0, words[3] != 0, static_cast<Index>(words[4])};
    }

    void write_output() {
        if (output_)
            with_rescue([&] { output_(done_, background_); });
    }

    void finish_output() {
        if (ranks_)
            agree(*ranks_, "the wait for a run loop's output");
        with_rescue([&] { on_all(ranks_, [&] { background_.wait(); }); });
    }

    /// If output fails on all ranks, the steps so far go into a file beside the checkpoint, whose own output is whole.
    void with_rescue(std::function<void()> const& output) {
        try {
            output();
        } catch (std::exception const& error) {
            if (options_.checkpoint.empty() || made_ == 0 || saved_step_ == done_ ||
                (ranks_ && dynamic_cast<CommonError const*>(&error) == nullptr))
                throw;
            auto const path = options_.checkpoint + ".rescue";
            std::string outcome = join({"; step ", done_, " is saved in \"", path, "\""});
            try {
                io::save(path, state_);
            } catch (Error const&) {
                outcome = "";
            }
            throw CommonError(error.what() + outcome);
        }
    }

    void save() {
        finish_output();
        io::save(options_.checkpoint, state_);
        saved_at_ = elapsed();
        saved_step_ = done_;
    }

    void look_for_nan() {
        if (!options_.stop_on_nan)
            return;
        if (ranks_)
            agree(*ranks_, join({"a run loop's search for NaN\n", describe_parts(state_of(state_))}));
        double const before = elapsed();
        for (auto const& field : state_of(state_).fields)
            if (auto const at = find_nan(*field, 0, field->owned()))
                report_nan({"field \"", field->name, "\" holds a NaN at ", on_grid(*grid_, *at)});
        for (auto const& scalar : state_of(state_).scalars)
            if (std::isnan(read_scalar(*scalar)))
                report_nan({"scalar \"", scalar->name, "\" is NaN"});
        checked_at_ = elapsed();
        check_seconds_ = checked_at_ - before;
        sound_step_ = done_;
    }

    [[noreturn]] void report_nan(Pieces what) const {
        if (made_ == 0)
            throw CommonError(join({join(what), " before the run's first step"}));
        throw CommonError(join({join(what), " after step ", done_, ", and there was none after step ", sound_step_,
                                saved_step_ < 0 ? "" : join({"; \"", options_.checkpoint, "\" has step ", saved_step_}),
                                "; run with SURI_CHECK_NAN=1 to find the stage that wrote it"}));
    }

    io::State const& state_;
    io::LoopOptions const& options_;
    io::Output const& output_;
    Shared<GridState> grid_ = state_of(state_).grid;
    Shared<Transport> ranks_ = grid_->ranks;
    bool is_root_ = !ranks_ || ranks_->rank == 0;
    std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
    StopSignals signals_;
    Progress progress_;
    io::Background background_;

    Index done_ = 0;
    Index made_ = 0; ///< by this loop
    Index sound_step_ = 0;
    Index saved_step_ = -1;
    double first_seconds_ = 0;
    double later_seconds_ = 0;
    double recent_seconds_ = 0; ///< per step
    double check_seconds_ = 0;
    double first_step_at_ = 0;
    double checked_at_ = 0;
    double saved_at_ = 0;
};

} // namespace

io::LoopResult run_loop(io::State const& state, std::function<void(Index)> const& advance,
                        io::LoopOptions const& options, io::Output const& output) {
    if (auto const& ranks = state_of(state).grid->ranks)
        agree(*ranks, join({"a run loop of ", options.steps, " steps\noutput ", output ? "every " : "never, not every ",
                            options.output_steps, " steps and ", exactly(options.output_time), " of time\nrestart \"",
                            options.restart, "\"\ncheckpoint \"", options.checkpoint, "\" every ",
                            options.checkpoint_steps, " steps\n", options.stop_on_nan ? "a" : "no", " stop on NaN"}));
    check_loop_options(options);
    return Loop(state, options, output).run(advance);
}

} // namespace suri::detail
