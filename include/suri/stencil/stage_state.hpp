#pragma once

#include <suri/grid/field_state.hpp>
#include <suri/stencil/footprint.hpp>

#include <vector>

namespace suri::detail {

/// One argument of a stage, and what the stage does with it.
struct Argument {
    Shared<FieldState> field{}; ///< null for a number
    double number = 0;

    Box<3> offsets{};          ///< the hull of the offsets that are read
    bool reads_ghosts = false; ///< including the wall faces that a condition sets
    Vec<3> ghost_depth{};

    bool written = false;
    bool swaps = false; ///< written to the back buffer, because the stage reads the field's neighbours
    Box<3> region{};    ///< the points that are written
};

struct StageState;

/// What is compiled from a stage's functor: one of the two, by the backend's shape.
struct StageCode {
    /// Computes a box on the calling thread.
    void (*sweep)(StageState const&, Box<3> const&, bool streaming) = nullptr;
    /// Queues the whole stage.
    void (*launch)(StageState const&) = nullptr;
};

/// A stage as plain data, for the planner.
struct StageState {
    TypeName name;
    StageCode code;
    std::vector<Argument> arguments{};
    Shared<GridState> grid{};
    Box<3> box{};  ///< where any field is written
    Box<3> core{}; ///< where all of them are
    Vec<3> halo{}; ///< the storage that its reads need around the grid
};

struct GivenArgument {
    Shared<FieldState> const* field = nullptr;
    double number = 0;
};

struct AnyFootprint {
    ArgumentSet written;
    ArgumentSet written_twice;
    unsigned derivative_axes;
    Read const* reads;
    int count;
};

/// Throws if the fields belong to different grids, or if the stage would read points that nothing defines.
Shared<StageState> make_stage_state(TypeName name, StageCode const& code, AnyFootprint const& footprint,
                                    std::initializer_list<GivenArgument> arguments);

} // namespace suri::detail
