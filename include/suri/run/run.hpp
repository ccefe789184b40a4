#pragma once

#include <suri/run/pass.hpp>
#include <suri/run/step.hpp>
#include <suri/stencil/march_sweep.hpp>
#include <suri/stencil/row_sweep.hpp>

namespace suri {
namespace stencil {

struct RunOptions {
    /// The most steps that a schedule may advance in one pass over memory; 0 sets no limit. No result depends on it.
    int fused_steps = 0;
};

} // namespace stencil

namespace detail {

/// Gives every field the halo and buffers that the step needs. All that can fail happens here, before any value changes.
template <Backend Acc>
SURI_COLD void provide_storage(Queue<Acc> const& queue, Stages const& stages) {
    auto& grid = *stages.first[0]->grid;
    auto const old_halo = grid.halo;
    for (auto const* stage : stages)
        grid.halo = max(grid.halo, stage->halo);
    try {
        for (bool const back : {false, true}) {
            for (auto const* stage : stages) {
                for (auto const& argument : stage->arguments) {
                    if (!back && argument.field)
                        lay_out(queue, *argument.field);
                    if (back && argument.swaps)
                        provide_back_buffer(queue, *argument.field);
                }
            }
        }
    } catch (...) {
        grid.halo = old_halo; // steps that fitted in memory before still do
        throw;
    }
}

/// The code of one stage, for one backend.
template <Backend Acc>
struct StageCode {
    struct Filler {
        void (*whole)(Queue<Acc> const&, FieldState&, Vec<3> const& depth) = nullptr;
        void (*box)(Ghosts const&, Box<3> const&) = nullptr;
    };

    void (*march)(Queue<Acc> const&, StageState const&) = nullptr;
    TilePass::Sweep sweep = nullptr;
    Filler fillers[2]; ///< for float and double, where the stage has such fields

    template <class Functor, int Rank, class... Parameters>
    explicit StageCode(Signature<Functor, Rank, Parameters...>) {
        using S = Signature<Functor, Rank, Parameters...>;
        if constexpr (Acc::shape == Shape::gpu)
            march = &launch_march<S, Acc>;
        else
            sweep = &sweep_rows<S>;
        (add_filler<typename Parameters::Element>(), ...);
    }

    Filler const& filler(FieldState const& field) const { return fillers[field.element_bytes / 8]; }

private:
    template <class T>
    void add_filler() {
        if constexpr (Real<T>) {
            fillers[sizeof(T) / 8].whole = &fill_ghosts<T, Acc>;
            if constexpr (Acc::shape == Shape::cpu)
                fillers[sizeof(T) / 8].box = &fill_box<T>;
        }
    }
};

template <Backend Acc>
SURI_COLD void run_stage(Queue<Acc> const& queue, Stages const& stages, int index, StageCode<Acc> const& code,
                         [[maybe_unused]] bool streaming) {
    auto const& stage = *stages.first[index];
    for (auto const& argument : stage.arguments)
        if (argument.reads_ghosts)
            code.filler(*argument.field).whole(queue, *argument.field, fill_depth(stages, *argument.field));

    TilePass::Fill fills[max_arguments];
    int fill_count = 0;
    for (auto const& argument : stage.arguments) {
        if (!argument.written)
            continue;
        auto& field = *argument.field;
        field.filled = Acc::shape == Shape::cpu && fills_as_written(stages, index, argument);
        if (field.filled) {
            field.filled_depth = fill_depth(stages, field);
            fills[fill_count++] = {code.filler(field).box, ghosts_of(field, field.filled_depth, argument.swaps)};
        }
    }

    if constexpr (Acc::shape == Shape::gpu)
        code.march(queue, stage);
    else
        run_tiles(queue, {stage.box, code.sweep, &stage, streaming, fills, fill_count});

    for (auto const& argument : stage.arguments)
        if (argument.swaps)
            argument.field->front = 1 - argument.field->front;
}

template <Backend Acc>
SURI_COLD void run_steps(Queue<Acc> const& queue, Stages const& stages, StageCode<Acc> const* code, Index count,
                         stencil::RunOptions const& options) {
    if (count < 0)
        fail("run: ", count, " steps; the count must be 0 or more");
    if (options.fused_steps < 0)
        fail("run: fused_steps is ", options.fused_steps, "; it must be 1 or more, or 0 for no limit");
    if (count == 0 || holds_nothing(stages.first[0]->grid->cells()))
        return;

    provide_storage(queue, stages);
    bool const streaming = should_stream(working_set(stages), properties(queue.device()));
    for (Index step = 0; step < count; ++step)
        for (int index = 0; index < stages.count; ++index)
            run_stage(queue, stages, index, code[index], streaming);
    wait(queue);
}

} // namespace detail

namespace stencil {

/// Runs the step `count` times, and returns when that is done.
template <Backend Acc, class... Signatures>
void run(Step<Acc, Signatures...> const& step, Index count = 1, RunOptions const& options = {}) {
    auto const& state = detail::state_of(step);
    detail::StageCode<Acc> const code[] = {detail::StageCode<Acc>(Signatures{})...};
    detail::StageState const* stages[sizeof...(Signatures)];
    for (std::size_t i = 0; i < sizeof...(Signatures); ++i)
        stages[i] = &*state.stages[i];
    detail::run_steps(state.queue, {stages, sizeof...(Signatures)}, code, count, options);
}

} // namespace stencil
} // namespace suri
