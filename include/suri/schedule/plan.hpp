// What the stages of a step need of each other, worked out from their plain data.
#pragma once

#include <suri/halo/routes.hpp>
#include <suri/schedule/tiles.hpp>
#include <suri/sweep/gpu/overlapped_program.hpp>

namespace suri::detail {

struct PlannedFill {
    FieldState* field;
    Vec<3> depth; ///< one fill serves every stage, so it goes as deep as any of them reads
};

struct PlannedOutput : PlannedFill {
    int target;
    Box<3> region;
    /// Whether a CPU should fill its ghosts tile by tile, as it is written.
    bool fills_as_written;
};

struct PlannedStage {
    Shared<StageState> stage;
    std::vector<PlannedFill> needs{}; ///< the fields whose ghosts it reads; they are filled first if they are stale
    std::vector<PlannedOutput> outputs{};
    /// The outputs whose targets become their first buffers after it. Evolved fields wait for their substep's end, so
    /// that all rates see one state.
    std::vector<PlannedOutput> commits{};
    std::vector<Routes> routes{}; ///< of the fields that it may read on other ranks; those that are stale travel first
    Box<3> interior{};            ///< what it can compute while they do
};

struct PlannedField {
    FieldState* field;
    int buffers = 1;
    bool written = false;
};

/// What a plan remembers of its schedule from run to run. All ranks have the same depths.
struct ScheduleChoice {
    int limit;
    Index threads;
    std::string given_file; ///< in the options
    std::string tuning_file{};
    std::vector<stencil::Tiles> candidates{}; ///< one, unless it is being tuned
    std::vector<double> seconds{};            ///< for a step, of each trial so far
};

struct Plan {
    Shared<GridState> grid;
    std::vector<PlannedStage> stages{};
    std::vector<PlannedField> fields{}; ///< each once
    Vec<3> halo{};
    GhostWidths ghost_widths{};
    bool reduces = false;
    Index message_bytes = 0; ///< the most that one stage sends and receives
    std::string call{};      ///< what the ranks must agree on
    OverlappedCode overlap{};
    mutable std::vector<Shared<ScheduleChoice>> choices{}; ///< for runs of each length
    mutable int wraps_at_choice = 0;
};

/// A stage, or all those of a step.
struct Part {
    Part(Shared<StageState> const& one) : stage(&one) {}
    Part(Shared<Plan> const& many) : plan(&*many) {}

    Shared<StageState> const* stage = nullptr;
    Plan const* plan = nullptr;
};

/// Both throw if the stages work on different grids, or if one gives rates that no integrator takes.
Shared<Plan> make_plan(std::initializer_list<Part> parts);
Shared<Plan> plan_stages(std::vector<Shared<StageState>> const& stages);

} // namespace suri::detail
