// What the stages of a step need of each other, worked out from their plain data.
#pragma once

#include <suri/stencil/stage_state.hpp>

namespace suri::detail {

struct PlannedFill {
    FieldState* field;
    Vec<3> depth; ///< one fill serves every stage, so it goes as deep as any of them reads
};

struct PlannedOutput : PlannedFill {
    bool swaps;
    /// Whether a CPU should fill its ghosts tile by tile, as it is written.
    bool fills_as_written;
};

struct PlannedStage {
    Shared<StageState> stage;
    std::vector<PlannedFill> needs; ///< the fields whose ghosts it reads; they are filled first if they are stale
    std::vector<PlannedOutput> outputs;
};

struct Plan {
    Shared<GridState> grid;
    std::vector<PlannedStage> stages;
    std::vector<FieldState*> fields;          ///< each once
    std::vector<FieldState*> double_buffered; ///< each once
    Vec<3> halo;
};

/// Throws if the stages work on different grids.
Shared<Plan> make_plan(std::initializer_list<Shared<StageState>> given);

} // namespace suri::detail
