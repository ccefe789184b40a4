// What the sources of this folder share.
#pragma once

#include <suri/grid/boxes.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/run/kernels.hpp>
#include <suri/schedule/time_block.hpp>
#include <suri/sweep/sites.hpp>
#include <suri/sweep/superaccumulator.hpp>

#include <functional>
#include <optional>

namespace suri::detail {

/// Calls `work` on tiles that make up `box`, from a CPU's threads, and returns when all are done. `live_bytes` is as
/// for `choose_tiles`.
void for_tiles(Kernels const& kernels, GridState const& grid, Box<3> const& box, Index live_bytes,
               std::function<void(Box<3> const&)> const& work);

/// Calls `work` with each number below `threads`, from a CPU's threads, and returns when all are done.
void on_threads(Kernels const& kernels, GridState const& grid, Index threads, std::function<void(Index)> const& work);

/// Calls `work(tile, call)` for each call in each tile, in an order that the tiles allow. If there is a `poll`, the
/// calling thread calls that now and then.
void run_pipeline(Kernels const& kernels, GridState const& grid, TileGrid const& tiles, std::size_t calls,
                  std::function<void(Vec<3> const&, std::size_t)> const& work, std::function<void()> const& poll);

/// Runs `tiles.steps` steps in one pass. The fields must have the batch's halo.
void run_time_block(Kernels const& kernels, Plan const& plan, stencil::Tiles const& tiles, bool hide_exchanges);

/// Likewise on a GPU. Each field that is written must have a second buffer.
void run_overlapped(Kernels const& kernels, Plan const& plan, stencil::Tiles const& tiles, bool hide_exchanges);

/// Runs or queues moves that do not touch each other.
void apply_moves(Kernels const& kernels, GridState const& grid, std::vector<Move> const& moves);

/// Sets all that this rank stores of the field to zero, except for `box`.
void zero_outside(Kernels const& kernels, FieldState const& field, Box<3> const& box);

/// Works out the values of the walls that have formulas.
void evaluate_walls(Kernels const& kernels, FieldState const& field, Ghosts const& ghosts);

/// Brings the field's wall faces, and its ghosts to `depth`, up to date with the points that this rank stores.
void fill_ghosts(Kernels const& kernels, FieldState& field, Vec<3> const& depth = {});

/// Of the field, and of those that its walls read.
void update_mirrors(FieldState& field);

/// Begins a call that reads the region: brings a mirror and the wall faces up to date. All ranks call it.
void fill_wall_faces(Kernels const& kernels, FieldPart const& field);

/// Gives the plan's fields their storage, and checks that all ranks make this `call` with this plan.
void begin_run(Kernels const& kernels, Plan const& plan, std::string const& call);

/// Counts as a run in progress, during which no halo can grow.
class Running {
public:
    explicit Running(GridState& grid) : grid_(grid) { ++grid_.runs; }
    Running(Running const&) = delete;
    Running& operator=(Running const&) = delete;
    ~Running() { --grid_.runs; }

private:
    GridState& grid_;
};

struct StageOptions {
    bool streaming;
    bool check_nan;
    bool hide_exchanges;
};

void run_stage(Kernels const& kernels, PlannedStage const& planned, StageOptions const& options);

/// A box of a stencil stage on a CPU, with the fills that go along with it. It adds to the `totals` of its reductions,
/// and if there is a `poll`, the calling thread calls that now and then.
void sweep_in_tiles(Kernels const& kernels, PlannedStage const& planned, Box<3> const& box, bool streaming,
                    std::vector<Superaccumulator>& totals, std::function<void()> const& poll);

void merge_over_ranks(Shared<Transport> const& ranks, std::vector<Superaccumulator>& totals);

/// Sets the scalars of a stage's reductions: on a CPU from `totals`, and on a GPU from the grid's tallies.
void finish_reductions(Kernels const& kernels, StageState const& stage, std::vector<Superaccumulator>& totals);

/// Sets this rank's points in `box` from dense values of the whole box, in host memory.
void store_held(FieldState const& field, Box<3> const& box, std::byte* values);

/// The description of a collective call on a field's region.
std::string call_on(char const* name, FieldState const& field, Box<3> const& box);

/// A line for each scalar that the stage writes, or else for each scalar and number that it reads, with the value.
std::string describe_scalars(StageState const& stage, bool written);

/// The grid's spacings, periods and step number, and one site.
Sites sites_on(GridState const& grid);

/// A formula's slots. Those of fields are left to the caller.
std::vector<SiteArgument> bind_scalars(StageState const& formula);

void evaluate_formula(Kernels const& kernels, StageState const& formula, std::vector<SiteArgument> const& slots,
                      Sites const& sites);

/// The first in `box` on any rank, x fastest. All ranks call it.
std::optional<Vec<3>> find_nan(FieldState const& field, int buffer, Box<3> const& box);

/// Throw if a step's fields and scalars hold a NaN before it, or if one of its stages has just written one.
void check_for_nan(Plan const& plan);
void check_for_nan(PlannedStage const& planned);

/// For messages: the axes that the grid has.
inline AnyVec on_grid(GridState const& grid, Vec<3> const& v) {
    return {with_rank<4>(v), grid.rank};
}

} // namespace suri::detail
