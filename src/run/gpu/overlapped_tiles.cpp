// Several steps in one launch on a GPU.
#include "overlapped_tiles.hpp"
#include "../diagnostics/timed_span.hpp"
#include "../halos/exchange.hpp"

#include <suri/core/float_mode.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/schedule/overlapped_tiling.hpp>

namespace suri::detail {
namespace {

void launch_box(Plan const& plan, OverlappedTiling const& overlap, Box<3> const& box) {
    if (box.empty())
        return;
    TimedSpan const span(*plan.grid, "compute", "fused steps");
    HeldTraps const as_on_a_gpu;
    StageState const* stages[OverlappedProgram::max_stages]{};
    for (std::size_t i = 0; i < plan.stages.size(); ++i)
        stages[i] = &*plan.stages[i].stage;
    auto const most = plan.grid->queue->heap().properties.max_blocks;
    Vec<3> const tile(overlap.program.tile);
    auto const blocks = ceil_div(box.extents(), tile);
    Vec<3> part;
    do
        plan.overlap.launch(stages, overlap.program,
                            {.blocks = min(blocks - part * most, most),
                             .threads = overlap.threads,
                             .shared_bytes = overlap.shared_bytes},
                            {box.lo + part * most * tile, box.hi});
    while (advance(part, ceil_div(blocks, most)));
}

} // namespace

// Blocks read each other's points, so every result goes to a second buffer.
void run_overlapped(Kernels const& kernels, Plan const& plan, stencil::Tiles const& tiles, bool hide_exchanges) {
    auto& grid = *plan.grid;
    auto overlap = plan_fitted_overlapped_tiling(plan, tiles);
    auto& program = overlap.program;
    for (auto const& planned : plan.stages)
        for (auto const& need : planned.needs)
            if (!spans_all(need.field->location))
                fill_ghosts(kernels, *need.field, need.depth);
    for (std::size_t i = 0; i < overlap.fields.size(); ++i) {
        auto const& field = *overlap.fields[i];
        program.fields[i].from = field.data();
        program.fields[i].to = field.buffers[1] ? field.data(1) : nullptr;
        program.fields[i].pitches[0] = field.layout.pitches[1];
        program.fields[i].pitches[1] = field.layout.pitches[2];
    }

    DeepExchange messages(kernels, plan, overlap.needs);
    Call const whole{.lag = {Vec<3>(program.below), Vec<3>(program.above)}};
    auto const core = messages.travelling() && hide_exchanges ? core_of(grid, whole) : Box<3>{};
    launch_box(plan, overlap, core);
    messages.finish();
    for (auto const& box : boxes_around(box_of(grid, whole), core))
        launch_box(plan, overlap, box);

    for (auto const& [field, buffers, written] : plan.fields) {
        if (written) {
            field->mark_changed();
            std::swap(field->buffers[0], field->buffers[1]);
        }
    }
    grid.step += tiles.steps;
}

} // namespace suri::detail
