// The first step towards a GPU's fused kernel: the flow of values through the calls of a pass, whatever its tiles.
//
// A value is a field as it is loaded, or as one call leaves it. A block marches along the last axis. In the round in
// which its front is at plane p, a value or a call with a lag of n works on plane p - n.
#pragma once

#include "../order.hpp"

#include <suri/boundary/ghost_rule.hpp>
#include <suri/schedule/plan.hpp>

namespace suri::detail::jit {

/// Says what a read yields at some points next to a wall. The kernel stores no ghosts: it reads their anchors.
struct WallCase {
    static constexpr Index anywhere = -overflow;

    Vec<3> point = Vec<3>::all(anywhere); ///< The case holds where the reading point has these indices.
    Vec<3> offset{};                      ///< The anchor lies at this offset. It is not read if the scale is zero.
    Reflection reflection{};
};

struct StencilRead {
    int slot;
    Vec<3> offset;
    std::vector<WallCase> cases{}; ///< Edges and corners come before the walls that meet there.
};

/// Describes one of the plan's stages. Only a stencil has a graph and reads.
struct PassStage {
    StageState const* stage;
    Arithmetic arithmetic{};
    Graph graph{};
    std::vector<StencilRead> reads{};
    Index operations = 0; ///< This counts the operations that differ from point to point.
};

/// `for_real_gpu` gives the stencils a real GPU's arithmetic, even if their backend has another.
std::vector<PassStage> analyse_stages(Plan const& plan, bool for_real_gpu);

enum class ValueId : int {};

inline constexpr ValueId no_value{-1};

struct PassValue {
    struct Use {
        Index lag; ///< This is the lag of the call that reads.
        Vec<3> offset;
    };

    FieldState const* field;
    bool is_loaded = false;
    FieldState const* result_of = nullptr; ///< The value is this field's last, and goes to its memory.
    Index lag = 0;
    HaloWidths need{}; ///< The value must be right this far around the block's tile.
    std::vector<Use> uses{};
};

struct PassCall {
    /// These are the values that belong to one argument of the stage.
    struct Slot {
        ValueId current = no_value;
        ValueId previous = no_value;
        ValueId carry = no_value;
        ValueId result = no_value;
        ValueId new_carry = no_value;
    };

    int stage;
    int step;
    Index lag = 0;
    Table<Slot> by_slot{};
};

struct Pass {
    /// Stages that only set scalars get no call.
    Pass(Plan const& of, std::vector<PassStage> const& its_stages, int steps);

    PassStage const& stage_of(PassCall const& call) const { return stages[static_cast<std::size_t>(call.stage)]; }

    Plan const& plan;
    std::vector<PassStage> const& stages;
    int march_axis;
    Table<PassValue, ValueId> values;
    std::vector<PassCall> calls;
    HaloWidths rim;
    Index lag = 0; ///< This is the largest lag of any call.
    Box<3> domain; ///< These two are as in `OverlappedTiling`.
    Box<3> inner;
};

/// Says whether points outside the output's region have to keep their values.
inline bool is_partial(Argument const& output) {
    return output.region != output.field->owned();
}

} // namespace suri::detail::jit
