// Chooses a run's schedule: the model ranks the candidates, trials decide among them, and a tuning file remembers.
#pragma once

#include <suri/run/run.hpp>
#include <suri/schedule/model.hpp>

#include <functional>

namespace suri::detail {

/// Throws unless a user may give these tiles to `call`.
void check_tiles(char const* call, stencil::Tiles const& tiles);

/// Says why a run with these options must take its steps one at a time. The text is empty if it may fuse them.
std::string obstacle_to_fusing(Plan const& plan, stencil::RunOptions const& options);

/// Returns a key for the tuning file, which tells steps, grids and machines apart.
std::string tuning_subject(Plan const& plan, int limit);

/// Returns the most steps that a time block may have in a run of `count` steps.
int limit_of(stencil::RunOptions const& options, Index count);

/// Returns the model of the plan's device. It measures a CPU's rates if a run of `count` steps can spare the time.
Shared<Model> model_of(Kernels const& kernels, Plan const& plan, Index count);

/// Returns how many steps a GPU's runs of the plan must have asked for, in all, before they try fused kernels. So many
/// take several times as long as compiling those kernels.
Index steps_before_trials(Model const& model);

/// Cuts a run into time blocks. All ranks make a scheduler, and all get the same blocks.
class Scheduler {
public:
    Scheduler(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options);

    bool fuses() const;

    /// Returns the schedule that the model, or the trials so far, find best.
    Schedule first_choice() const { return choice_ ? choice_->tuner.leader() : fixed_; }

    /// Returns all schedules that the run may use.
    std::vector<Schedule> in_use() const { return choice_ ? choice_->tuner.in_use() : std::vector{fixed_}; }

    /// Ends the trials if there are any, and otherwise falls back to single steps. Both hold for later runs too.
    void ask_for_less();

    void take_single_steps();

    /// Returns the halo that the time blocks need.
    Vec<3> halo() const;

    /// Calls `run_steps(schedule, steps)` until all steps are done, and times the calls that are trials.
    void run(std::function<void(Schedule const&, Index)> const& run_steps);

private:
    bool is_time_for_trials(std::string const& given_file) const;
    void choose(int limit, std::string const& given_file);
    std::vector<Candidate> find_candidates(int limit, std::string const& tuning_file) const;

    Kernels const& kernels_;
    Plan const& plan_;
    Index left_;
    Shared<ScheduleChoice> choice_; ///< This is null if there is nothing to choose.
    Schedule fixed_;                ///< The run then has this schedule.
};

} // namespace suri::detail
