// A plan holds what the stages of a step need of each other, worked out from their plain data.
#pragma once

#include <suri/halo/routes.hpp>
#include <suri/schedule/pass_generator.hpp>
#include <suri/schedule/tuner.hpp>

namespace suri::detail {

struct PlannedFill {
    FieldState* field;
    HaloWidths depth; ///< One fill serves every stage, so it goes as deep as any stage reads.
};

struct PlannedOutput : PlannedFill {
    int target;
    Box<3> region;
    /// This says whether a CPU should fill the output's ghosts tile by tile, as it writes the output.
    bool fills_as_written;
};

struct PlannedStage {
    Shared<StageState> stage;
    /// The stage reads the ghosts of these fields, which are filled first if they are stale.
    std::vector<PlannedFill> needs{};
    std::vector<PlannedOutput> outputs{};
    /// After the stage, the targets of these outputs become their fields' first buffers. Evolved fields wait for the
    /// end of their substep, so that all rates see one state.
    std::vector<PlannedOutput> commits{};
    /// The stage may read other ranks' points along these routes. Stale halos are exchanged first.
    std::vector<Routes> routes{};
    Box<3> interior{}; ///< The stage can compute these points while the halos travel.
};

struct PlannedField {
    FieldState* field;
    int buffers = 1;
    bool written = false;
};

/// A plan remembers this about its schedule from run to run. The tuner is in the same state on all ranks.
struct ScheduleChoice {
    int limit; ///< This is 0 for runs that cannot fuse.
    Index threads;
    std::string given_file; ///< The options named this file.
    std::string tuning_file;
    Tuner tuner;
};

struct Plan {
    Shared<GridState> grid{};
    std::vector<PlannedStage> stages{};
    std::vector<PlannedField> fields{}; ///< Each field is listed once.
    Vec<3> halo{};
    GhostWidths ghost_widths{};
    bool reduces = false;
    Index message_bytes = 0;                               ///< This is the most that one stage sends and receives.
    std::string call{};                                    ///< The ranks must agree on this text.
    mutable std::vector<Shared<ScheduleChoice>> choices{}; ///< Runs of different lengths have different choices.
    /// A step that is put together at run time may be empty, or wait for an integrator. This then says why it cannot
    /// run, and the plan is only a list of stages.
    std::string defect{};
    mutable int wraps_at_choice = 0;
    mutable bool has_run = false;

    // These members serve a GPU's fused steps.
    mutable Shared<PassGenerator> pass_generator{};
    mutable std::string pass_failure{}; ///< This says why a fused kernel could not be made. All ranks have it or none.
    mutable Index steps_until_trials = -1; ///< This is negative until the first run that could fuse.
};

/// Refers to a stage, or to all stages of a step.
struct Part {
    Part(Shared<StageState> const& one) : stage(&one) {}
    Part(Shared<Plan> const& many) : plan(&*many) {}

    Shared<StageState> const* stage = nullptr;
    Plan const* plan = nullptr;
};

using Stages = std::vector<Shared<StageState>>;

void append_stages(Stages& to, Part const& part);

/// Throws if the stages work on different grids, or if a stage gives rates that no integrator takes.
Shared<Plan> plan_stages(Stages const& stages);

/// Does the same, but gives the plan a `defect` if the stages are none, or give such rates.
Shared<Plan> plan_if_complete(Stages const& stages);

/// Returns the plan, or throws if it has a defect.
Plan const& complete(Plan const& plan);
Plan const& complete(Plan&& plan) = delete;

} // namespace suri::detail
