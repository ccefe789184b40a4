# What does not depend on a user's types: checks, messages and planning. The folders mirror include/suri. Compiled once
# here, this code stays out of the compile time of every user's file.
suri_add_library(common
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::boost Threads::Threads
    SOURCES
        core/error.cpp
        core/file.cpp
        core/float_mode.cpp
        core/shared.cpp
        kernel/checked_view.cpp
        runtime/device.cpp
        runtime/device_preparation.cpp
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
        memory/global_store.cpp
        memory/pool.cpp
        algorithm/operand.cpp)

if(NOT SURI_STENCIL)
    target_compile_definitions(suri_common INTERFACE SURI_NO_STENCIL)
    return()
endif()

suri_add_library(stencil
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::common
    SOURCES
        ranks/adopt.cpp
        ranks/collective.cpp
        ranks/on_all.cpp
        ranks/partition.cpp
        ranks/ranks.cpp
        grid/boxes.cpp
        grid/clock.cpp
        grid/field_state.cpp
        grid/grid_state.cpp
        grid/host_copies.cpp
        grid/layout.cpp
        grid/metric_field.cpp
        grid/names.cpp
        grid/scalar.cpp
        grid/storage.cpp
        grid/stretched.cpp
        grid/wall_weights.cpp
        grid/wrapped.cpp
        boundary/cpu_fill.cpp
        boundary/ghosts.cpp
        analysis/stage_analysis.cpp
        analysis/stage_builder.cpp
        analysis/wall_formula.cpp
        ir/builder.cpp
        ir/graph.cpp
        ir/trace.cpp
        sweep/cpu/binned_accumulator.cpp
        halo/moves.cpp
        halo/routes.cpp
        schedule/cache_use.cpp
        schedule/cpu_model.cpp
        schedule/exchanges.cpp
        schedule/gpu_model.cpp
        schedule/model.cpp
        schedule/overlapped_tiling.cpp
        schedule/plan.cpp
        schedule/tiling.cpp
        schedule/time_block.cpp
        schedule/tuner.cpp
        run/begin_run.cpp
        run/cpu/array_ends.cpp
        run/cpu/pipeline.cpp
        run/cpu/rates.cpp
        run/cpu/sweep.cpp
        run/cpu/threads.cpp
        run/cpu/time_block.cpp
        run/cpu/traps.cpp
        run/diagnostics/explain.cpp
        run/diagnostics/nan_check.cpp
        run/diagnostics/timeline.cpp
        run/formulas.cpp
        run/gpu/overlapped_tiles.cpp
        run/gpu/replay.cpp
        run/halos/apply_moves.cpp
        run/halos/deep_exchange.cpp
        run/halos/exchange.cpp
        run/halos/fill.cpp
        run/halos/halos.cpp
        run/host/access.cpp
        run/host/assign.cpp
        run/host/gather.cpp
        run/host/slabs.cpp
        run/host/wrap.cpp
        run/integrators/integrators.cpp
        run/integrators/rate_sum.cpp
        run/integrators/schemes.cpp
        run/iterate.cpp
        run/options.cpp
        run/points/interpolation.cpp
        run/points/point_action.cpp
        run/points/receivers.cpp
        run/points/sources.cpp
        run/reductions/columns.cpp
        run/reductions/reduce.cpp
        run/reductions/totals.cpp
        run/run.cpp
        run/run_stage.cpp
        run/scheduler.cpp
        run/time_levels.cpp)

# Its sums are exact only if they are computed as written.
set_source_files_properties(sweep/cpu/binned_accumulator.cpp PROPERTIES COMPILE_OPTIONS -fno-fast-math)
