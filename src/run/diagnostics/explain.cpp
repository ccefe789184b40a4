// Writes the text that `explain` prints.
#include <suri/core/float_mode.hpp>
#include <suri/grid/storage.hpp>
#include <suri/run/explain.hpp>
#include <suri/run/scheduler.hpp>
#include <suri/runtime/tuning_file.hpp>
#include <suri/schedule/exchanges.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace suri::detail {
namespace {

std::string place_of(FieldState const& field) {
    constexpr char const* names[] = {"cells",   "x faces", "y faces", "z edges",
                                     "z faces", "y edges", "x edges", "nodes"};
    int const bits = bits_of(field.location) & 7;
    std::string text = field.grid->dimensions == 2 && bits == 3 ? "nodes" : names[bits];
    if (!spans_all(field.location)) {
        text += " along ";
        for (int axis = 0; axis < field.grid->dimensions; ++axis)
            text += spans(field.location, axis) ? axis_name(axis) : "";
    }
    return text;
}

char const* name_of(ElementType type) {
    constexpr char const* names[] = {"double", "float", "int32", "uint8"};
    return names[static_cast<int>(type)];
}

void describe_argument(std::string& text, GridState const& grid, Argument const& argument) {
    constexpr char const* reductions[] = {"", "sum", "minimum", "maximum"};
    if (argument.role == Role::reduction)
        text += join({"  sets \"", argument.scalar->name, "\" to a ", reductions[static_cast<int>(argument.reduction)],
                      " ", describe_box(grid, argument.region), "\n"});
    else if (argument.scalar)
        text += join({argument.written ? "  sets \"" : "  reads \"", argument.scalar->name, "\"\n"});
    if (!argument.field || argument.field->is_metric())
        return;
    if (!argument.offsets.empty())
        text += join({"  reads \"", argument.field->name, "\" at offsets ", on_grid(grid, argument.offsets.lo), " to ",
                      on_grid(grid, argument.offsets.hi - 1), "\n"});
    if (argument.written)
        text += join({argument.evolves ? "  advances \"" : "  writes \"", argument.field->name, "\" ",
                      describe_box(grid, argument.region),
                      argument.target == 0 ? ", in place\n" : ", into another buffer\n"});
}

std::string messages_of(Traffic const& traffic) {
    return join(
        {traffic.messages, traffic.messages == 1 ? " message of " : " messages of ", traffic.bytes, " bytes in all"});
}

void describe_traffic(std::string& text, PlannedStage const& planned, Traffic const& traffic) {
    for (auto const& routes : planned.routes)
        if (!routes.receives.empty())
            text += join({"  first exchanges \"", routes.field->name,
                          std::ranges::count(traffic.fields, routes.field) > 0 ? "\"\n" : "\", if it is stale\n"});
    if (!traffic.fields.empty())
        text += join({"  sends ", messages_of(traffic),
                      planned.interior.empty() ? ", and waits" : ", and meanwhile computes ",
                      planned.interior.empty() ? "" : describe_box(*planned.stage->grid, planned.interior), "\n"});
}

std::string describe_array(Wrapped const& array, bool is_buffer) {
    if (is_buffer)
        return "  works in the caller's array\n";
    auto const& [to, from, bytes_to, bytes_from] = array.transfers;
    return join({"  mirrors the caller's array",
                 array.is_host_only ? " on the device"
                                    : " at every call, since the grid's fields need other strides or more ghosts",
                 "\n  transfers so far: ", to, " to the device, of ", bytes_to, " bytes; ", from, " from it, of ",
                 bytes_from, " bytes\n"});
}

std::string timing_of(double seconds) {
    char number[32];
    std::snprintf(number, sizeof number, "%.3g", 1e3 * seconds);
    return join({std::string_view(number), " ms a step"});
}

std::string timing_of(Prediction const& prediction) {
    if (prediction.seconds == HUGE_VAL)
        return join({"slow, since it exceeds ", prediction.bound, "; take fewer steps, or smaller tiles"});
    return join({timing_of(prediction.seconds), ", bound by ", prediction.bound});
}

/// Says whether a run has taken its schedule from a tuning file.
bool is_remembered(Plan const& plan, ScheduleChoice const& choice) {
    return choice.tuner.timed() == 0 && choice.tuner.is_settled() && !choice.tuning_file.empty() &&
           !read_tuning(choice.tuning_file, tuning_subject(plan, choice.limit)).empty();
}

/// Among the runs that fuse at most `limit` steps, returns the tuner that has a schedule from a file, or else has timed
/// most schedules. The result is null if the model alone has chosen.
Tuner const* busiest_tuner(Plan const& plan, int limit) {
    Tuner const* busiest = nullptr;
    for (auto const& choice : plan.choices) {
        if (choice->limit > limit || (choice->limit == 0) != (limit == 0))
            continue;
        if (is_remembered(plan, *choice))
            return &choice->tuner;
        if (choice->tuner.timed() > (busiest != nullptr ? busiest->timed() : 1))
            busiest = &choice->tuner;
    }
    return busiest;
}

std::string describe_trials(Tuner const& tuner, GridState const& grid) {
    constexpr char const* uses[] = {"", ", with prefetching", ", with streaming stores"};
    char const* const use = grid.is_gpu() ? "" : uses[static_cast<int>(tuner.leader().cache_use)];
    if (tuner.timed() == 0)
        return join({"  remembered by the tuning file", use, "\n"});
    return join({"  measured: ", timing_of(tuner.seconds()), use, ", the fastest of ", tuner.timed(), " schedules\n"});
}

std::string describe_tiles(GridState const& grid, stencil::Tiles const& tiles) {
    auto const& [steps, x, y, z, elements] = tiles;
    return join({steps, steps == 1 ? " step" : " steps", " in a pass, in tiles of ", on_grid(grid, {x, y, z}),
                 grid.is_gpu() ? join({", ", elements, elements == 1 ? " point" : " points", " for each thread"})
                               : ", where 0 is a whole axis"});
}

/// Says why a GPU that could fuse has timed no fused steps.
std::string describe_untried(Model const& model, int limit, stencil::RunOptions const& options) {
    auto const candidates = model.candidates(limit);
    if (candidates.size() == 1)
        return "fusing would save too little";
    return join({"no trial has yet shown a gain\n  trials begin ",
                 tuning_path(options.tuning_file).empty()
                     ? join({"once the runs add up to ", steps_before_trials(model), " steps"})
                     : "with the next run, unless the tuning file has a schedule",
                 "; fused steps may then give ", timing_of(candidates[1].seconds)});
}

std::string describe_schedule(Kernels const& kernels, Plan const& plan, stencil::RunOptions const& options) {
    auto const& grid = *plan.grid;
    auto const obstacle = obstacle_to_fusing(plan, options);
    HeldTraps const model_may_divide_by_zero;
    auto const kept = model_of(kernels, plan, overflow);
    auto const& model = *kept;
    auto const plain = model.predict({});
    auto given = options.tiles;
    given.steps = limit_of(options, overflow);
    bool const has_tiles = obstacle.empty() && options.tiles.steps > 0;
    auto const* const tuner = has_tiles ? nullptr : busiest_tuner(plan, obstacle.empty() ? given.steps : 0);
    auto const chosen = !obstacle.empty()  ? plain
                        : has_tiles        ? model.predict(fit_to_grid(plan, given))
                        : tuner != nullptr ? model.predict(tuner->leader().tiles)
                                           : model.candidates(given.steps)[0];
    bool const has_opaque_stages = std::ranges::any_of(
        plan.stages, [](PlannedStage const& planned) { return planned.stage->kind == StageState::Kind::opaque; });
    auto const timings =
        join({"\n", tuner != nullptr ? describe_trials(*tuner, grid) : "", "  predicted: ", timing_of(chosen),
              has_opaque_stages ? ", without the time of solves and opaque stages\n" : "\n"});
    if (chosen.tiles.steps == 0)
        return join({"schedule: step by step, since ",
                     !obstacle.empty()  ? obstacle
                     : has_tiles        ? "the tiles do not fit"
                     : tuner != nullptr ? "that has been the fastest"
                     : grid.is_gpu()    ? describe_untried(model, given.steps, options)
                                        : "fusing would save too little",
                     timings});
    return join(
        {"schedule: ", describe_tiles(grid, chosen.tiles), timings, "  step by step: ", timing_of(plain), "\n"});
}

} // namespace

std::string describe(Kernels const& kernels, Plan const& plan, stencil::RunOptions const& options) {
    constexpr char const* kinds[] = {"stencil", "scalars", "sources", "receivers", "opaque", "rotation"};
    auto const& grid = *plan.grid;
    auto const halo = max(grid.halo, plan.halo);
    std::string text =
        join({"step on ", on_grid(grid, grid.cells()), " cells, with a halo of ", on_grid(grid, halo), "\n"});
    if (grid.ranks)
        text += join({"split over ", on_grid(grid, grid.partition.parts), " ranks; rank ", grid.ranks->rank,
                      " has the cells ", describe_box(grid, grid.own_cells), "\n"});
    auto const traffic = steady_traffic(plan);
    Traffic all;
    Index bytes = 0;
    Index operations = 0;
    for (auto const& planned : plan.stages) {
        auto const& stage = *planned.stage;
        if (stage.ends_substep) {
            text += join({"end of a substep of ", stage.name, "\n"});
            continue;
        }
        text += join({"stage \"", stage.name, "\": ", kinds[static_cast<int>(stage.kind)]});
        if (stage.kind == StageState::Kind::stencil) {
            bytes += bytes_per_point(stage);
            operations += operations_per_point(stage);
            text += join({" in ", stage.in_float ? "float, " : "double, ", bytes_per_point(stage), " bytes and ",
                          operations_per_point(stage), " operations per point"});
        }
        text += '\n';
        if (stage.generator)
            text += stage.generator->describe(stage);
        else if (stage.action)
            text += stage.action->describe();
        else if (stage.code.is_called_as_written)
            text += "  calls its functor as written, so its loops may be slow; see \"Loops\" in docs/language.md\n";
        auto const& sent = traffic[static_cast<std::size_t>(&planned - plan.stages.data())];
        describe_traffic(text, planned, sent);
        all.messages += sent.messages;
        all.bytes += sent.bytes;
        for (auto const& need : planned.needs)
            text += join({"  first fills \"", need.field->name, "\" to a depth of ", on_grid(grid, need.depth.widest()),
                          need.field->has_formulas() ? ", from its formulas\n" : ", if it is stale\n"});
        for (auto const& argument : stage.arguments)
            describe_argument(text, grid, argument);
        for (auto const& output : planned.outputs)
            if (output.fills_as_written)
                text += join({"  fills \"", output.field->name, "\" as it goes\n"});
    }
    for (auto const& [field, buffers, written] : plan.fields) {
        auto const storage = storage_for(*field, halo, wider(grid.ghost_widths, plan.ghost_widths));
        text += join({"field \"", field->name, "\": ", name_of(field->type), " on ", place_of(*field), ", ", buffers,
                      buffers == 1 ? " buffer of " : " buffers of ",
                      saturating_mul(storage.layout.size, field->element_bytes), " bytes\n"});
        if (field->wrapped)
            text += describe_array(*field->wrapped, storage.is_array);
    }
    if (auto const most = deepest_halo(plan); most[0] != overflow)
        text += join({"the caller's arrays limit the halo of fused steps to ", on_grid(grid, most), "\n"});
    if (grid.ranks)
        text += join({"this rank sends ", messages_of(all), " in each step\n"});
    return text + join({"in all: ", bytes, " bytes and ", operations, " operations per point\n"}) +
           describe_schedule(kernels, plan, effective_options(options));
}

void print(std::string const& text) {
    std::fputs(text.c_str(), stdout);
}

} // namespace suri::detail
