// The bytecode of a derived stage, which runs wherever the stage has no generated code.
#pragma once

#include "expressions.hpp"

namespace suri::detail::autodiff {

class InterpretedStage {
public:
    static constexpr std::string_view attachment_name = "interpreted stage";

    /// The graph's slots are the stage's arguments.
    InterpretedStage(BackendTable const& backend_table, Graph const& graph, StageState const& stage);

    /// Returns the functions that run a stage with bytecode.
    static StageCode code_for(StageState const& stage);

    /// Makes a CPU sweep the stage's boxes from their far ends, where the stage before has left most in cache.
    static void sweep_backwards(StageState& stage);

private:
    static void sweep_from_end(StageState const& stage, Box<3> const& box, SweepOptions const& options);
    static void sweep(StageState const& stage, Box<3> const& box, SweepOptions const& options);
    static void launch(StageState const& stage, Box<3> const& box);
    static void evaluate(StageState const& stage, SiteArgument const* slots, Sites const& sites);

    template <class Binding>
    void launch_on(InterpreterLaunch<Binding> launch_interpreter, GridState const& grid, Binding const& binding,
                   Box<3> const& box);

    BackendTable backend_table_;
    StageCode forward_code_{};
    Table<Instruction> instructions_;
    Table<Store> stores_;
    /// So many instructions come first, give the same value at all points, and keep their registers.
    int invariants_ = 0;
    int registers_ = 0;

    Shared<Allocation> device_instructions_;
    Shared<Allocation> device_stores_;
    Shared<Allocation> device_registers_;
    Index threads_ = 0;
};

} // namespace suri::detail::autodiff
