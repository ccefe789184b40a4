#pragma once

#include <suri/run/run.hpp>
#include <suri/schedule/model.hpp>

#include <functional>

namespace suri::detail {

/// Why a run with these options takes its steps one at a time whatever the model says, or nothing.
std::string obstacle_to_fusing(Plan const& plan, stencil::RunOptions const& options);

/// The most steps in a pass of a run of `count`.
int limit_of(stencil::RunOptions const& options, Index count);

Machine machine_of(GridState const& grid);

/// That of the plan's device.
Shared<Model> model_of(Plan const& plan);

/// Cuts a run into passes. All ranks make one, and get the same passes.
class Scheduler {
public:
    Scheduler(Plan const& plan, Index count, stencil::RunOptions const& options);

    bool fuses() const;

    /// What the model, or an earlier tuning, finds best.
    stencil::Tiles first_choice() const { return choice_ ? choice_->candidates[0] : stencil::Tiles{}; }

    /// Takes single steps, in later runs too.
    void give_up();

    /// The storage that its passes need.
    Vec<3> halo() const;

    /// Calls `pass(tiles, steps)` until all steps are done. While it tunes, it times those calls: every schedule gives
    /// the same bits, so a trial is part of the run.
    void run(std::function<void(stencil::Tiles const&, Index)> const& pass);

private:
    void choose(int limit, std::string const& given_file);
    void settle();

    Plan const& plan_;
    Index left_;
    Shared<ScheduleChoice> choice_; ///< null for step by step
};

} // namespace suri::detail
