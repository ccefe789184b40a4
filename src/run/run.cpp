#include "halos/exchange.hpp"
#include "host/slabs.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/core/float_mode.hpp>
#include <suri/grid/storage.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/execute.hpp>
#include <suri/run/observer.hpp>
#include <suri/run/run.hpp>
#include <suri/run/scheduler.hpp>
#include <suri/schedule/tiling.hpp>

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace suri::detail {
namespace {

bool asked_to_check_nan() {
    char const* const setting = std::getenv("SURI_CHECK_NAN");
    return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

int fused_steps_asked_for() {
    char const* const setting = std::getenv("SURI_FUSED_STEPS");
    std::string_view const text = setting != nullptr ? setting : "";
    int steps = 0;
    if (auto const [end, error] = std::from_chars(text.begin(), text.end(), steps);
        !text.empty() && (error != std::errc{} || end != text.end() || steps < 0))
        fail({"SURI_FUSED_STEPS is \"", text, "\"; it must be 1 or more, or 0 for no limit"});
    return steps;
}

void provide_storage(Kernels const& kernels, Plan const& plan, Vec<3> const& halo) {
    auto& grid = *plan.grid;
    Widening widening(grid, halo, plan.room);
    for (auto const& planned : plan.fields)
        lay_out(*planned.field);
    for (auto const& [field, buffers, written] : plan.fields)
        for (int buffer = 1; buffer < buffers; ++buffer)
            provide_buffer(*field, buffer);
    if (plan.reduces && kernels.launch_tiles == nullptr && !grid.accumulators)
        grid.accumulators = allocate_zeroed(
            grid, Index{max_reductions} * accumulator_copies * Index{sizeof(Superaccumulator)}, "scalar", "tally");
    provide_message_buffers(grid, plan.message_bytes);
    widening.keep();
    for (auto const& planned : plan.fields)
        update_mirrors(*planned.field);
}

/// A digest of which of the plan's halos this rank takes for fresh. A rank may change its points, or move them to wider
/// storage, without the others. If the ranks' digests differ, none of them can trust any halo.
std::uint64_t freshness_of(Plan const& plan) {
    std::uint64_t all = 0;
    for (auto const& planned : plan.fields) {
        auto& fresh = planned.field->fresh_halos;
        if (planned.field->open_writers > 0)
            fresh.clear();
        std::size_t const count = fresh.size(); // or one field's key could pass for the next one's
        all = digest(fresh.data(), count * sizeof(std::uint64_t), digest(&count, sizeof count, all));
    }
    return all;
}

void distrust_halos(Plan const& plan) {
    for (auto const& planned : plan.fields)
        planned.field->fresh_halos.clear();
}

/// Returns whether all ranks had room. If not, the fields are as single steps need them.
bool provide_for_passes(Kernels const& kernels, Plan const& plan, Scheduler const& scheduler) {
    auto& grid = *plan.grid;
    auto const before = grid.halo;
    auto const halo = max(scheduler.halo(), before);
    bool const doubles = scheduler.fuses() && is_on_gpu(plan);
    if (halo == before && !doubles)
        return true;
    std::uint64_t failed = 0;
    try {
        provide_storage(kernels, plan, halo);
        for (auto const& [field, buffers, written] : plan.fields)
            if (written && doubles)
                provide_buffer(*field, 1);
    } catch (Error const&) {
        failed = 1;
    }
    std::uint64_t const freshness = freshness_of(plan);
    std::uint64_t words[] = {failed, freshness, ~freshness};
    if (grid.ranks)
        grid.ranks->combine(words, std::ssize(words), Transport::Merge::max);
    if (words[1] != ~words[2])
        distrust_halos(plan);
    if (words[0] == 0)
        return true;
    grid.halo = before;
    for (auto const& [field, buffers, written] : plan.fields) {
        field->buffers[1] = field->buffers[2] = {};
        field->mark_changed();
    }
    provide_storage(kernels, plan, plan.halo);
    return false;
}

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

void run_stages(Kernels const& kernels, Plan const& plan, Index count, bool counts_steps,
                stencil::RunOptions const& options) {
    auto& grid = *plan.grid;
    for (auto const& [field, buffers, written] : plan.fields)
        if (written && field->open_views > 0)
            fail({"run: \"", field->name, "\" would be written while an access to it is open; let that end first"});
    if (grid.wraps > 0)
        check_callers_ghosts(plan, count);
    begin_run(kernels, plan,
              !grid.ranks ? ""
                          : join({"a run of ", count, count == 1 ? " step" : " steps", " from step ", grid.step,
                                  options.check_nan ? ", with check_nan" : "",
                                  options.flush_to_zero ? ", with flush_to_zero" : "", "\nthe tuning file \"",
                                  options.tuning_file, "\"\nfused_steps of ", options.fused_steps, " and tiles of ",
                                  Vec<4>(options.tiles.steps, options.tiles.x, options.tiles.y, options.tiles.z)}));
    together(grid.ranks, [&] {
        Scheduler scheduler(plan, count, options);
        if (!provide_for_passes(kernels, plan, scheduler))
            scheduler.give_up();
        for (auto const& planned : plan.stages)
            if (planned.stage->generator)
                planned.stage->generator->prepare(*planned.stage);
        note_writers(kernels, plan);
        Running const running(grid);
        std::optional<FlushToZero> flushing;
        if (options.flush_to_zero && kernels.launch_tiles != nullptr)
            flushing.emplace();
        for (auto const& [field, buffers, written] : plan.fields)
            if (written)
                note_written(*field, field->held());
        if (options.check_nan)
            check_for_nan(plan);
        StageOptions const each{should_stream(plan, grid.queue->heap().properties), options.check_nan,
                                options.hide_exchanges};
        auto const pass = [&](stencil::Tiles const& tiles, Index steps) {
            for (std::size_t i = 0; i < plan.fields.size() && tiles.steps > 0; ++i)
                reconcile_slabs(*plan.fields[i].field, IfUnclear::fail);
            if (tiles.steps > 0)
                return (is_on_gpu(plan) ? run_overlapped : run_time_block)(kernels, plan, tiles,
                                                                           options.hide_exchanges);
            for (Index step = 0; step < steps; ++step, grid.step += counts_steps ? 1 : 0)
                for (auto const& stage : plan.stages)
                    run_stage(kernels, stage, each);
        };
        scheduler.run(std::ref(pass));
        grid.queue->wait();
    });
}

/// Leaves the results in the callers' arrays, with their wall faces; after an error, as far as the run has got.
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
            fill_wall_faces(kernels, {field, {{}, field->points()}});
            for (auto const& faces : boxes_around(field->held(), field->owned()))
                note_written(*field, faces);
        }
    }
}

} // namespace

std::string describe_scalars(StageState const& stage, bool written) {
    std::string text;
    for (auto const& argument : stage.arguments)
        if (argument.scalar && argument.written == written)
            text += join({"scalar \"", argument.scalar->name, "\" at ", exactly(read_scalar(*argument.scalar)), "\n"});
        else if (argument.role == Role::number && !argument.field && !written)
            text += join({"the number ", exactly(argument.number), " for \"", stage.name, "\"\n"});
    return text;
}

// All that can fail happens here, before any value changes.
void begin_run(Kernels const& kernels, Plan const& plan, std::string const& call) {
    auto& grid = *plan.grid;
    expect_changes(grid);
    provide_storage(kernels, plan, plan.halo);
    if (!grid.ranks)
        return;

    auto text = call + '\n' + plan.call;
    for (auto const& planned : plan.fields)
        for (auto const* formula : wall_formulas(*planned.field))
            text += describe_scalars(*formula, false);
    for (auto const& planned : plan.stages)
        text += describe_scalars(*planned.stage, false);
    if (!agree(*grid.ranks, text, freshness_of(plan)))
        distrust_halos(plan);
}

stencil::RunOptions effective_options(stencil::RunOptions options) {
    if (options.fused_steps < 0)
        fail({"run: fused_steps is ", options.fused_steps, "; it must be 1 or more, or 0 for no limit"});
    if (auto const& [steps, x, y, z, elements] = options.tiles; !is_valid(options.tiles))
        fail({"run: tiles of ", Vec<3>(x, y, z), " for ", steps,
              " steps; no size can be negative, elements must be 1 or more, and the steps go from 0 to 4096"});
    if (options.tiles.steps == 0 && options.tiles != stencil::Tiles{})
        fail({"run: the tiles have a shape but no steps; set both, or neither"});
    options.fused_steps = options.fused_steps > 0 ? options.fused_steps : fused_steps_asked_for();
    options.check_nan |= asked_to_check_nan();
    return options;
}

void run_plan(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options) {
    if (count < 0)
        fail({"run: ", count, " steps; the count must be 0 or more"});
    auto const chosen = effective_options(options);
    if (count > 0)
        run_for_caller(kernels, plan, count, true, chosen);
}

void run_once(Kernels const& kernels, Shared<StageState> const& stage, bool may_check_nan) {
    run_for_caller(kernels, *make_plan({stage}), 1, false,
                   {.fused_steps = 1, .check_nan = may_check_nan && asked_to_check_nan()});
}

} // namespace suri::detail
