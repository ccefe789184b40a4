// Plans temporal blocking. A time block takes several steps in one pass over memory. On a CPU it does so by time
// skewing: the plan lists the calls in order, and says how far each call is grown and shifted.
#pragma once

#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// Returns how far from a point the stage reads. A ghost counts as lying at its anchor.
HaloWidths read_extent_of(StageState const& stage, Argument const& input);

/// A call is one stage of one step, or a fill before that stage.
struct Call {
    PlannedStage const* planned = nullptr;
    PlannedFill const* fill = nullptr; ///< This is null for the stage itself.
    bool ends_step = false;
    HaloWidths growth{}; ///< The call computes this far beyond the rank's points, for later calls.
    /// This is the skew: the call's tiles are shifted down by `lag.above`. The call needs no message for points that
    /// lie further than `lag` from the rank's border.
    HaloWidths lag{};
};

struct TimeBlock {
    std::vector<Call> calls;
    /// The block reads this halo of each of the plan's fields as it was before the first call.
    std::vector<HaloWidths> needs;
    Vec<3> deep; ///< This is 1 along the axes for which `is_deep` holds.
    Vec<3> halo; ///< The fields need this much storage around their points.
};

/// Cuts along x keep to multiples of this, so that they split no pack and no cache line.
inline constexpr Index tile_grain = 16;

/// Says whether a time block computes the halo along this axis redundantly, where a single step would exchange or fill
/// it.
inline bool is_deep(GridState const& grid, stencil::Tiles const& tiles, int axis) {
    return grid.is_split(axis) || (grid.axes[axis].periodic && size_of(tiles)[axis] > 0);
}

/// Says why the plan's stages cannot share a time block. The text is empty if they can.
std::string obstacle_to_fusing(Plan const& plan);

TimeBlock plan_time_block(Plan const& plan, stencil::Tiles const& tiles);

/// Returns the halo that the fields need for a time block, on either kind of device.
Vec<3> halo_for(Plan const& plan, stencil::Tiles const& tiles);

/// Returns the ghosts of the callers' arrays, which cannot grow. The result may differ between ranks.
Vec<3> deepest_halo(Plan const& plan);

/// Lowers the steps until no halo is longer than its axis or deeper than `deepest_halo`, and on a GPU, until a tile
/// fits in shared memory.
stencil::Tiles fit_to_grid(Plan const& plan, stencil::Tiles tiles);

/// Returns the points that a call covers on this rank. Along a periodic axis, they may lie beyond the ends.
Box<3> box_of(GridState const& grid, Call const& call);

/// Returns those of the call's points that need no message.
Box<3> core_of(GridState const& grid, Call const& call);

/// A thread takes a column of tiles along this axis, which is the grid's last. On one axis, and on two axes with uncut
/// rows, it is an axis that the grid lacks, so that each tile is a column.
inline int column_axis_of(GridState const& grid, stencil::Tiles const& tiles) {
    return grid.dimensions == 2 && tiles.x > 0 ? 1 : 2;
}

/// Holds the skewed tiles of a time block on this rank. A call in a tile must follow the same call in the preceding
/// tile along every axis.
struct TileGrid {
    TileGrid(GridState const& grid, TimeBlock const& block, stencil::Tiles const& tiles);

    Box<3> part(Vec<3> const& tile, Call const& call) const {
        auto const lo = origin + tile * size - call.lag.above;
        return {lo, lo + size};
    }

    /// A column consists of the tiles along `column_axis`. Columns are numbered with x fastest.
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
