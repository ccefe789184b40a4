# The host code that is the same for every backend and functor: checks, messages and planning. Its folders mirror
# include/suri. Compiled once here, it stays out of the compile time of every user's file.
suri_add_library(common
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::boost Threads::Threads
    SOURCES
        core/error.cpp
        core/shared.cpp
        kernel/checked_view.cpp
        runtime/device.cpp
        runtime/event.cpp
        runtime/gpu_model.cpp
        runtime/launch.cpp
        runtime/pending.cpp
        runtime/profiler.cpp
        runtime/queue.cpp
        runtime/tune.cpp
        runtime/tuning_file.cpp
        runtime/work_div.cpp
        memory/allocation.cpp
        memory/array.cpp
        memory/constant.cpp
        memory/copy.cpp
        memory/pool.cpp
        algorithm/operand.cpp
        ranks/collective.cpp
        ranks/partition.cpp
        ranks/ranks.cpp
        grid/field_state.cpp
        grid/grid_state.cpp
        grid/layout.cpp
        grid/scalar.cpp
        grid/storage.cpp
        stencil/stage_builder.cpp
        stencil/stage_state.cpp
        halo/box_fill.cpp
        halo/ghosts.cpp
        halo/moves.cpp
        halo/routes.cpp
        schedule/batch.cpp
        schedule/cpu_model.cpp
        schedule/exchanges.cpp
        schedule/gpu_model.cpp
        schedule/model.cpp
        schedule/overlap.cpp
        schedule/plan.cpp
        schedule/tiling.cpp
        run/access.cpp
        run/accumulator.cpp
        run/assign.cpp
        run/batch.cpp
        run/deep_exchange.cpp
        run/exchange.cpp
        run/explain.cpp
        run/fill.cpp
        run/gather.cpp
        run/halos.cpp
        run/integrators.cpp
        run/nan_check.cpp
        run/overlap.cpp
        run/pass.cpp
        run/pipeline.cpp
        run/points.cpp
        run/reduce.cpp
        run/run.cpp
        run/scheduler.cpp
        run/stage.cpp
        run/sweep.cpp
        run/timeline.cpp
        run/totals.cpp)

# Its sums are exact only if they are computed as written.
set_source_files_properties(run/accumulator.cpp PROPERTIES COMPILE_OPTIONS -fno-fast-math)
