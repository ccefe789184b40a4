// Lets a run loop see which plans a step runs, when that step is a function of the user's.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// While an observer lives, it is told of each run on its grid.
class RunObserver {
public:
    RunObserver(RunObserver const&) = delete;
    RunObserver& operator=(RunObserver const&) = delete;

    /// Tells all observers of the plan's grid that the plan is about to run.
    static void announce(Kernels const& kernels, Plan const& plan) {
        if (auto const observers = plan.grid->attachments.get<List>())
            for (auto* const observer : *observers)
                observer->before_run(kernels, plan);
    }

protected:
    explicit RunObserver(Shared<GridState> const& grid) : grid_(grid) {
        grid_->attachments.provide<List>().push_back(this);
    }
    ~RunObserver() { std::erase(*grid_->attachments.get<List>(), this); }

    virtual void before_run(Kernels const& kernels, Plan const& plan) = 0;

private:
    struct List : std::vector<RunObserver*> {
        static constexpr std::string_view attachment_name = "run observers";
    };

    Shared<GridState> grid_;
};

} // namespace suri::detail
