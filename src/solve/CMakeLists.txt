suri_add_library(solve
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::autodiff
    SOURCES
        banded.cpp
        block.cpp
        coarsened.cpp
        coarsening.cpp
        column_sweep.cpp
        cpu_factorisation.cpp
        cpu_relaxation.cpp
        cpu_restriction.cpp
        cpu_skew.cpp
        cpu_substitution.cpp
        derivatives.cpp
        executor.cpp
        fused_columns.cpp
        krylov.cpp
        linear_solver.cpp
        linear_system.cpp
        matrix_store.cpp
        mesh.cpp
        multigrid.cpp
        solver.cpp
        solver_messages.cpp
        stage.cpp
        transfer.cpp
        transfer_plan.cpp)

# A point must get the same bits wherever it lies in a loop, so only the kernels' own `mul_add` may fuse.
target_compile_options(suri_solve PRIVATE -ffp-contract=off)
