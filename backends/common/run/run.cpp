#include <suri/grid/storage.hpp>
#include <suri/run/run.hpp>
#include <suri/schedule/tiling.hpp>

namespace suri::detail {
namespace {

/// Gives every field the halo and buffers that the step needs. All that can fail happens here, before any value
/// changes.
void provide_storage(Plan const& plan) {
    auto const old_halo = plan.grid->halo;
    plan.grid->halo = max(old_halo, plan.halo);
    try {
        for (auto* field : plan.fields)
            lay_out(*field);
        for (auto* field : plan.double_buffered)
            provide_back_buffer(*field);
    } catch (...) {
        plan.grid->halo = old_halo; // steps that fitted in memory before still do
        throw;
    }
}

} // namespace

void run_plan(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options) {
    if (count < 0)
        fail({"run: ", count, " steps; the count must be 0 or more"});
    if (options.fused_steps < 0)
        fail({"run: fused_steps is ", options.fused_steps, "; it must be 1 or more, or 0 for no limit"});
    if (count == 0 || holds_nothing(plan.grid->cells()))
        return;

    provide_storage(plan);
    bool const streaming = should_stream(plan, plan.grid->queue->heap().properties);
    for (Index step = 0; step < count; ++step)
        for (auto const& stage : plan.stages)
            run_stage(kernels, stage, streaming);
    plan.grid->queue->wait();
}

} // namespace suri::detail
