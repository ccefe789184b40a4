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

/// A stage as plain data, for the planner.
struct StageState {
    std::string_view name;
    std::vector<Argument> arguments;
    Shared<GridState> grid{};
    Box<3> box{};  ///< where any field is written
    Box<3> core{}; ///< where all of them are
    Vec<3> halo{}; ///< the storage that its reads need around the grid
};

} // namespace suri::detail
