// Runs a plan: checks what the caller has asked for, and takes the steps as the scheduler decides.
#include "gpu/overlapped_tiles.hpp"
#include "gpu/replay.hpp"
#include "host/slabs.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/core/float_mode.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/grid/storage.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/begin_run.hpp>
#include <suri/run/cpu/time_block.hpp>
#include <suri/run/diagnostics/nan_check.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/run/observer.hpp>
#include <suri/run/run.hpp>
#include <suri/run/run_stage.hpp>
#include <suri/schedule/cache_use.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

/// Ghosts that the caller has filled go stale once the run has changed their field.
void check_callers_ghosts(Plan const& plan, Index count) {
    std::vector<FieldState const*> changed;
    for (Index step = 0; step < lesser(count, 2); ++step) {
        for (auto const& planned : plan.stages) {
            for (auto const& argument : planned.stage->arguments)
                if (argument.reads_callers_ghosts && std::ranges::count(changed, &*argument.field) > 0)
                    fail({"run: stage \"", planned.stage->name, "\" would read ghosts of \"", argument.field->name,
                          "\" after the run has changed that field, but only the caller fills them; ",
                          step > 0 ? "run one step at a time" : "export each stage as a step",
                          ", or let Suri fill them"});
            for (auto const& output : planned.commits)
                changed.push_back(output.field);
        }
    }
}

void note_writers(Kernels const& kernels, Plan const& plan) {
    RunObserver::announce(kernels, plan);
    for (auto const& planned : plan.stages) {
        bool const is_access = planned.stage->kind == StageState::Kind::opaque && !planned.stage->action;
        for (auto const& argument : planned.stage->arguments)
            if (argument.written)
                provenance_of(argument)->note(*plan.grid, is_access ? Writer::data : Writer::stage);
    }
}

void run_stages(Kernels const& kernels, Plan const& plan, Index count, bool counts_steps, stencil::RunOptions options) {
    auto& grid = *plan.grid;
    for (auto const& [field, buffers, written] : plan.fields) {
        if (written && field->open_views > 0)
            fail({"run: \"", field->name, "\" would be written while an access to it is open; let that end first"});
        if (field->integrators > 0 && buffers > 1)
            fail({"run: a step within an integrator needs a second buffer of \"", field->name,
                  "\", where the integrator keeps an earlier state; iterate on another field, or use repeated"});
        if (field->integrators > 0 && written && grid.is_gpu()) // A GPU's fused kernel always writes that buffer.
            options.fused_steps = 1;
    }
    if (grid.wraps > 0)
        check_callers_ghosts(plan, count);
    begin_run(plan, !grid.ranks
                        ? ""
                        : join({"a run of ", count, count == 1 ? " step" : " steps", " from step ", grid.step,
                                options.check_nan ? ", with check_nan" : "",
                                options.flush_to_zero ? ", with flush_to_zero" : "", "\nthe tuning file \"",
                                options.tuning_file, "\"\nfused_steps of ", options.fused_steps, " and tiles of ",
                                Vec<4>(options.tiles.steps, options.tiles.x, options.tiles.y, options.tiles.z)}));
    together(grid.ranks, [&] {
        Scheduler scheduler(kernels, plan, count, options);
        if (grid.is_gpu() && scheduler.fuses() && !load_fused_kernels(plan, scheduler.in_use()))
            scheduler.take_single_steps();
        while (!provide_for_time_blocks(plan, scheduler) && scheduler.fuses())
            scheduler.ask_for_less();
        for (auto const& planned : plan.stages)
            if (planned.stage->generator)
                planned.stage->generator->prepare(*planned.stage);
        note_writers(kernels, plan);
        Running const running(grid);
        std::optional<FlushToZero> flushing;
        if (options.flush_to_zero && !grid.is_gpu())
            flushing.emplace();
        for (auto const& [field, buffers, written] : plan.fields)
            if (written)
                note_written(*field, field->held());
        if (options.check_nan)
            check_for_nan(plan);
        bool const may_stream = can_stream(plan);
        auto const run_steps = [&](Schedule const& schedule, Index steps) {
            for (std::size_t i = 0; i < plan.fields.size() && schedule.fuses(); ++i)
                reconcile_slabs(*plan.fields[i].field, IfUnclear::fail);
            if (schedule.fuses())
                return grid.is_gpu() ? run_overlapped(kernels, plan, schedule.tiles, options.hide_exchanges)
                                     : run_time_block(kernels, plan, schedule, options.hide_exchanges);
            StageOptions const each{may_stream ? schedule.cache_use
                                               : std::min(schedule.cache_use, CacheUse::prefetching),
                                    options.check_nan, options.hide_exchanges};
            auto const take = [&](Index some) {
                for (; some > 0; --some, grid.step += counts_steps ? 1 : 0)
                    for (auto const& stage : plan.stages)
                        run_stage(kernels, stage, each);
            };
            take(grid.is_gpu() && !options.check_nan ? replay_steps(plan, steps, std::ref(take)) : steps);
        };
        scheduler.run(std::ref(run_steps));
        grid.queue->wait();
    });
}

/// Runs the plan, and leaves the results in the callers' arrays, with their wall faces. After an error, the arrays hold
/// what the run has computed so far.
void run_for_caller(Kernels const& kernels, Plan const& plan, Index count, bool counts_steps,
                    stencil::RunOptions const& options) {
    try {
        run_stages(kernels, plan, count, counts_steps, options);
    } catch (...) {
        hand_back(*plan.grid);
        throw;
    }
    hand_back(*plan.grid);
    for (auto const& planned : plan.stages) {
        for (auto const& argument : planned.stage->arguments) {
            auto const& field = argument.field;
            if (!argument.written || !field || !field->wrapped || plan.grid->runs > 0 ||
                field->owned().extents() == field->points() ||
                (!counts_steps && planned.stage->kind == StageState::Kind::opaque))
                continue;
            fill_wall_faces(kernels, {field, field->all_points()});
            for (auto const& faces : boxes_around(field->held(), field->owned()))
                note_written(*field, faces);
        }
    }
}

} // namespace

void run_plan(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options) {
    if (count < 0)
        fail({"run: ", count, " steps; the count must be 0 or more"});
    complete(plan);
    auto const chosen = effective_options(options);
    if (count > 0)
        run_for_caller(kernels, plan, count, true, chosen);
}

void run_within_step(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options) {
    auto chosen = effective_options(options);
    // Fused steps always count, which does no harm if no stage can tell.
    for (auto const& planned : plan.stages)
        if (planned.stage->action ||
            depends_on(*planned.stage, [](Argument const& argument) { return argument.role == Role::step_number; }))
            chosen.fused_steps = 1;
    struct KeptStep {
        ~KeptStep() { grid.step = step; }
        GridState& grid;
        Index step;
    } const kept{*plan.grid, plan.grid->step};
    run_for_caller(kernels, plan, count, false, chosen);
}

void run_once(Kernels const& kernels, Shared<StageState> const& stage, bool may_check_nan) {
    run_for_caller(kernels, *plan_stages({stage}), 1, false,
                   {.fused_steps = 1, .check_nan = may_check_nan && asked_to_check_nan()});
}

} // namespace suri::detail
