// Exchanges deep halos, and launches the kernel that takes several steps on overlapped tiles. Calls of different steps
// are in progress at once in that kernel. So the stages that set scalars run first, and each call gets a copy of the
// scalars of its own moment.
#include "overlapped_tiles.hpp"
#include "../diagnostics/timed_span.hpp"
#include "../formulas.hpp"

#include <suri/core/float_mode.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/grid/storage.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/halos/apply_moves.hpp>
#include <suri/run/halos/exchange.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

View<std::byte, 3> as_box(double* number) {
    return {reinterpret_cast<std::byte*>(number), Vec<3>::all(1)};
}

/// Queues a copy of the changing scalars that the stencil reads.
void copy_scalars(Kernels const& kernels, StageState const& stage, std::vector<double*> const& changing, double* row) {
    std::vector<Move> moves;
    for (double* const scalar : changing) {
        auto const is_it = [&](Shared<ScalarState> const& other) { return other && other->data == scalar; };
        if (is_it(stage.substep.dt_scalar) || std::ranges::any_of(stage.arguments, is_it, &Argument::scalar))
            moves.push_back(Move::of(Move::Kind::copy, ElementType::float64, as_box(row), as_box(scalar)));
        ++row;
    }
    apply_moves(kernels, *stage.grid, moves);
}

/// Takes the scalars and the step number to the end of the pass.
FrozenValues freeze(Kernels const& kernels, Plan const& plan, int steps) {
    auto& grid = *plan.grid;
    auto const changing = changing_scalars(plan);
    if (Index const bytes = steps * std::ssize(plan.stages) * std::ssize(changing) * 8; bytes > grid.frozen_bytes) {
        grid.frozen_scalars = allocate_zeroed(grid, bytes, "scalar", "copies for fused steps");
        grid.frozen_bytes = bytes;
    }
    for (auto const& planned : plan.stages)
        if (auto const& action = planned.stage->action)
            action->expect(steps * std::ranges::count(plan.stages, action,
                                                      [](PlannedStage const& other) { return other.stage->action; }));

    auto* copies = changing.empty() ? nullptr : static_cast<double*>(grid.frozen_scalars->data());
    FrozenValues frozen{.scalars = copies, .step = grid.step};
    for (int step = 0; step < steps; ++step, ++grid.step) {
        for (auto const& planned : plan.stages) {
            auto const& stage = *planned.stage;
            frozen.rows.push_back(stage.action ? stage.action->next_row(stage) : nullptr);
            if (stage.kind == StageState::Kind::stencil)
                copy_scalars(kernels, stage, changing, copies);
            else if (stage.code.evaluate != nullptr)
                evaluate_formula(kernels, stage, bind_scalars(stage), sites_on(grid));
            copies += changing.size();
        }
    }
    return frozen;
}

} // namespace

bool load_fused_kernels(Plan const& plan, std::vector<Schedule> const& schedules) {
    auto const& ranks = plan.grid->ranks;
    std::string failure;
    try {
        for (auto const& schedule : schedules)
            if (schedule.fuses())
                pass_generator_of(plan).load(schedule.tiles);
    } catch (Error const& error) {
        failure = error.what();
    }
    if (!on_any_rank(ranks, !failure.empty()))
        return true;
    plan.pass_failure = join({"its fused kernel cannot be made", failure.empty() ? " on another rank" : ": ", failure});
    return false;
}

// Blocks read each other's points, so every result goes to a second buffer.
void run_overlapped(Kernels const& kernels, Plan const& plan, stencil::Tiles const& tiles, bool hide_exchanges) {
    auto const& grid = *plan.grid;
    auto const tiling = plan_overlapped_tiling(plan, tiles);
    for (auto const& planned : plan.stages)
        fill_profiles(kernels, planned);
    auto const frozen = freeze(kernels, plan, tiles.steps);
    auto const launch = [&](Box<3> const& box) {
        if (box.empty())
            return;
        TimedSpan const span(grid, "compute", "fused steps");
        HeldTraps const as_on_a_gpu;
        pass_generator_of(plan).launch(tiles, box, frozen);
    };

    DeepExchange messages(kernels, plan, tiling.needs);
    Call const all_steps{.lag = tiling.rim};
    auto const core =
        messages.travelling() && hide_exchanges ? intersection(core_of(grid, all_steps), tiling.domain) : Box<3>{};
    launch(core);
    messages.finish();
    for (auto const& box : boxes_around(intersection(box_of(grid, all_steps), tiling.domain), core))
        launch(box);

    for (auto const& [field, buffers, written] : plan.fields)
        if (written)
            field->commit(1);
}

} // namespace suri::detail
