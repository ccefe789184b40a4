// Exchanges deep halos, and launches the kernel that takes several steps on overlapped tiles.
#include "overlapped_tiles.hpp"
#include "../diagnostics/timed_span.hpp"
#include "../halos/exchange.hpp"

#include <suri/core/float_mode.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/schedule/overlapped_tiling.hpp>

namespace suri::detail {
namespace {

void launch_box(Plan const& plan, OverlappedTiling const& tiling, Box<3> const& box) {
    if (box.empty())
        return;
    TimedSpan const span(*plan.grid, "compute", "fused steps");
    HeldTraps const as_on_a_gpu;
    StageState const* stages[OverlappedProgram::max_stages]{};
    for (std::size_t i = 0; i < plan.stages.size(); ++i)
        stages[i] = &*plan.stages[i].stage;
    auto const most = plan.grid->queue->heap().properties.max_blocks;
    Vec<3> const tile(tiling.program.tile);
    auto const blocks = ceil_div(box.extents(), tile);
    Vec<3> part;
    do
        plan.overlapped_kernel.launch(
            stages, tiling.program,
            {.blocks = min(blocks - part * most, most), .threads = tiling.threads, .shared_bytes = tiling.shared_bytes},
            {box.lo + part * most * tile, box.hi});
    while (advance(part, ceil_div(blocks, most)));
}

} // namespace

// Blocks read each other's points, so every result goes to a second buffer.
void run_overlapped(Kernels const& kernels, Plan const& plan, stencil::Tiles const& tiles, bool hide_exchanges) {
    auto& grid = *plan.grid;
    auto tiling = plan_fitted_overlapped_tiling(plan, tiles);
    auto& program = tiling.program;
    for (auto const& planned : plan.stages)
        fill_profiles(kernels, planned);
    for (std::size_t i = 0; i < tiling.fields.size(); ++i) {
        auto const& field = *tiling.fields[i];
        program.fields[i].from = field.data();
        program.fields[i].to = field.buffers[1] ? field.data(1) : nullptr;
        program.fields[i].pitches[0] = field.layout.pitches[1];
        program.fields[i].pitches[1] = field.layout.pitches[2];
    }

    DeepExchange messages(kernels, plan, tiling.needs);
    Call const all_steps{.lag = {Vec<3>(program.below), Vec<3>(program.above)}};
    auto const core = messages.travelling() && hide_exchanges ? core_of(grid, all_steps) : Box<3>{};
    launch_box(plan, tiling, core);
    messages.finish();
    for (auto const& box : boxes_around(box_of(grid, all_steps), core))
        launch_box(plan, tiling, box);

    for (auto const& [field, buffers, written] : plan.fields)
        if (written)
            field->commit(1);
    grid.step += tiles.steps;
}

} // namespace suri::detail
