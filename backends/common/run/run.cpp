#include "execute.hpp"

#include <suri/grid/storage.hpp>
#include <suri/memory/copy.hpp>
#include <suri/run/run.hpp>
#include <suri/schedule/tiling.hpp>

#include <cstdlib>

namespace suri::detail {
namespace {

/// Gives every field the halo and buffers that the step needs. All that can fail happens here, before any value
/// changes.
void provide_storage(Kernels const& kernels, Plan const& plan) {
    auto& grid = *plan.grid;
    for (auto const& [field, buffers, written] : plan.fields)
        if (written && field->open_views > 0)
            fail({"run: \"", field->name, "\" would be written while an access to it is open; let that end first"});
    Widening widening(grid, plan.halo);
    for (auto const& planned : plan.fields)
        lay_out(*planned.field);
    for (auto const& [field, buffers, written] : plan.fields)
        for (int buffer = 1; buffer < buffers; ++buffer)
            provide_buffer(*field, buffer);
    if (plan.reduces && kernels.launch_tiles == nullptr && !grid.tallies)
        grid.tallies =
            allocate_zeroed(grid, Index{max_reductions} * tally_copies * Index{sizeof(Tally)}, "scalar", "tally");
    widening.keep();
}

/// Gives the target buffer the owned points that the stage does not write.
void carry_over(PlannedOutput const& output) {
    auto const& field = *output.field;
    auto const copy = [&](Box<3> const& box) {
        if (!box.empty())
            field.grid->queue->copy(plan_copy(field.bytes(box, output.target), field.bytes(box), field.element_bytes));
    };
    auto rest = field.owned();
    if (output.region.empty())
        return copy(rest);
    for (int axis = 2; axis >= 0; --axis) {
        auto below = rest;
        auto above = rest;
        below.hi[axis] = rest.lo[axis] = output.region.lo[axis];
        above.lo[axis] = rest.hi[axis] = output.region.hi[axis];
        copy(below);
        copy(above);
    }
}

void run_stage(Kernels const& kernels, PlannedStage const& planned, bool streaming, bool check_nan) {
    auto const& stage = *planned.stage;
    for (auto const& need : planned.needs)
        fill_ghosts(kernels, *need.field, need.depth);
    for (auto const& output : planned.outputs) {
        if (output.target != 0)
            carry_over(output);
        else
            output.field->filled = false; // now, in case the stage throws
    }

    if (stage.code.sweep != nullptr)
        sweep_in_tiles(kernels, planned, streaming);
    else if (stage.code.launch != nullptr)
        stage.code.launch(stage);
    else if (stage.code.evaluate != nullptr)
        evaluate_formula(kernels, stage, bind_scalars(stage), sites_on(*stage.grid));
    else if (stage.action)
        stage.action->run(kernels, stage);

    if (check_nan)
        check_for_nan(planned);
    for (auto const& output : planned.commits) {
        auto& field = *output.field;
        field.filled = output.fills_as_written;
        field.filled_depth = output.depth;
        std::swap(field.buffers[0], field.buffers[output.target]);
    }
}

bool asked_to_check_nan() {
    char const* const setting = std::getenv("SURI_CHECK_NAN");
    return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

class Running {
public:
    explicit Running(GridState& grid) : grid_(grid) { ++grid_.runs; }
    Running(Running const&) = delete;
    Running& operator=(Running const&) = delete;
    ~Running() { --grid_.runs; }

private:
    GridState& grid_;
};

void run_stages(Kernels const& kernels, Plan const& plan, Index count, bool counts_steps, bool check_nan) {
    auto& grid = *plan.grid;
    provide_storage(kernels, plan);
    Running const running(grid);
    if (check_nan)
        check_for_nan(plan);
    bool const streaming = should_stream(plan, grid.queue->heap().properties);
    for (Index step = 0; step < count; ++step, grid.step += counts_steps ? 1 : 0)
        for (auto const& stage : plan.stages)
            run_stage(kernels, stage, streaming, check_nan);
    grid.queue->wait();
}

} // namespace

void run_plan(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options) {
    if (count < 0)
        fail({"run: ", count, " steps; the count must be 0 or more"});
    if (options.fused_steps < 0)
        fail({"run: fused_steps is ", options.fused_steps, "; it must be 1 or more, or 0 for no limit"});
    if (count > 0)
        run_stages(kernels, plan, count, true, options.check_nan || asked_to_check_nan());
}

void run_once(Kernels const& kernels, Shared<StageState> const& stage, bool may_check_nan) {
    run_stages(kernels, *make_plan({stage}), 1, false, may_check_nan && asked_to_check_nan());
}

} // namespace suri::detail
