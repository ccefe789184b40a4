// Chooses a run's schedule, from the model, from a tuning file or by trials.
#pragma once

#include <suri/run/run.hpp>
#include <suri/schedule/model.hpp>

#include <functional>

namespace suri::detail {

/// Says why a run with these options must take its steps one at a time. The text is empty if the model may choose.
std::string obstacle_to_fusing(Plan const& plan, stencil::RunOptions const& options);

/// Returns the most steps that a time block may have in a run of `count` steps.
int limit_of(stencil::RunOptions const& options, Index count);

Machine machine_of(GridState const& grid);

/// Returns the model of the plan's device.
Shared<Model> model_of(Plan const& plan);

/// Cuts a run into time blocks. All ranks make a scheduler, and all get the same blocks.
class Scheduler {
public:
    Scheduler(Plan const& plan, Index count, stencil::RunOptions const& options);

    bool fuses() const;

    /// Returns the schedule that the model, or an earlier tuning, finds best.
    stencil::Tiles first_choice() const { return choice_ ? choice_->candidates[0] : stencil::Tiles{}; }

    /// Falls back to single steps, in later runs too.
    void give_up();

    /// Returns the halo that the time blocks need.
    Vec<3> halo() const;

    /// Calls `run_steps(tiles, steps)` until all steps are done. While it tunes, it times those calls. Every schedule
    /// gives the same bits, so a trial is part of the run.
    void run(std::function<void(stencil::Tiles const&, Index)> const& run_steps);

private:
    void choose(int limit, std::string const& given_file);
    void settle();

    Plan const& plan_;
    Index left_;
    Shared<ScheduleChoice> choice_; ///< This is null if the run goes step by step.
};

} // namespace suri::detail
