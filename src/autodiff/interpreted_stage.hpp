// The interpreter's form of a derived stage.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

class InterpretedStage {
public:
    /// The graph's slots are the stage's arguments.
    InterpretedStage(BackendTable const& backend_table, Graph const& graph, StageState const& stage);

    /// What runs a stage that has a program.
    static StageCode code_for(StageState const& stage);

    /// Has a CPU go through the stage's boxes from their ends, where the stage before has left most in cache.
    static void turn_round(StageState& stage);

private:
    static void sweep_from_end(StageState const& stage, Box<3> const& box, SweepOptions const& options);
    static void sweep(StageState const& stage, Box<3> const& box, SweepOptions const& options);
    static void launch(StageState const& stage, Box<3> const& box);
    static void evaluate(StageState const& stage, SiteArgument const* slots, Sites const& sites);

    /// Returns how many threads a GPU takes for the box, and gives them registers.
    Index provide_registers(GridState const& grid, Box<3> const& box);
    Bytecode on_device() const;

    BackendTable backend_table_;
    StageCode from_start_{};
    Table<Instruction> instructions_;
    Table<Store> stores_;
    int invariants_ = 0; ///< the first so many instructions are the same at all points, and keep their registers
    int registers_ = 0;

    Shared<Allocation> device_instructions_;
    Shared<Allocation> device_stores_;
    Shared<Allocation> device_registers_;
    Index threads_ = 0;
};

} // namespace suri::detail::autodiff
