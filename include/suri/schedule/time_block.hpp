// Several steps as one pass over memory: their calls in order, and how far each is grown and shifted.
#pragma once

#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// Points below and above, along each axis.
struct Margin {
    Vec<3> below;
    Vec<3> above;

    Vec<3> widest() const { return max(below, above); }
};

inline Margin wider(Margin const& a, Margin const& b) {
    return {max(a.below, b.below), max(a.above, b.above)};
}

/// How far from a point the stage reads. A ghost counts as lying at its anchor.
Margin reach_of(StageState const& stage, Argument const& input);

/// A stage of one step, or a fill before it.
struct Call {
    PlannedStage const* planned = nullptr;
    PlannedFill const* fill = nullptr; ///< null for the stage itself
    bool ends_step = false;
    Margin growth{}; ///< what it computes beyond the rank's points, for later calls
    /// Its tiles lie `lag.above` lower than they would. It needs no message for points further than `lag` from a
    /// border.
    Margin lag{};
};

struct TimeBlock {
    std::vector<Call> calls;
    std::vector<Margin> needs; ///< of each of the plan's fields, before the first call
    Vec<3> deep;               ///< 1 for axes whose halos are computed again, where they would be exchanged or filled
    Vec<3> halo;               ///< the storage that this takes
};

/// Cuts along x keep to multiples of this, so that packs and cache lines stay whole.
inline constexpr Index tile_grain = 16;

/// Why the plan's stages cannot share a pass, or nothing.
std::string obstacle_to_fusing(Plan const& plan);

TimeBlock plan_time_block(Plan const& plan, stencil::Tiles const& tiles);

/// The halo that the fields need for a pass, on either kind of device.
Vec<3> halo_for(Plan const& plan, stencil::Tiles const& tiles);

/// The ghosts of the callers' arrays, which cannot grow. It may differ between ranks.
Vec<3> deepest_halo(Plan const& plan);

/// Lowers the steps until no halo is longer than its axis or deeper than that, and on a GPU, until a block has room.
stencil::Tiles fit_to_grid(Plan const& plan, stencil::Tiles tiles);

/// The points that a call covers on this rank. Along a periodic axis they may lie beyond the ends.
Box<3> box_of(GridState const& grid, Call const& call);

/// Those of them that need no message.
Box<3> core_of(GridState const& grid, Call const& call);

/// The last axis. On a plane whose rows are whole, and on a line, it is none of the grid's: each tile is then a column.
inline int column_axis_of(GridState const& grid, stencil::Tiles const& tiles) {
    return grid.dimensions == 2 && tiles.x > 0 ? 1 : 2;
}

/// The tiles of a batch on this rank. A call in a tile follows the same call in the tile before it on every axis.
struct TileGrid {
    TileGrid(GridState const& grid, TimeBlock const& batch, stencil::Tiles const& tiles);

    Box<3> part(Vec<3> const& tile, Call const& call) const {
        auto const lo = origin + tile * size - call.lag.above;
        return {lo, lo + size};
    }

    /// A column is the tiles along `column_axis`. They are numbered x fastest.
    Vec<3> column_counts() const {
        auto across = counts;
        across[column_axis] = 1;
        return across;
    }

    int column_axis;
    Vec<3> origin;
    Vec<3> size;
    Vec<3> counts;
};

} // namespace suri::detail
