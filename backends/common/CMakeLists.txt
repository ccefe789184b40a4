# The host code that is the same for every backend and functor: checks, messages and planning. Its folders mirror
# include/suri. Compiled once here, it stays out of the compile time of every user's file.
suri_add_library(common
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::boost
    SOURCES
        core/error.cpp
        core/shared.cpp
        runtime/device.cpp
        runtime/launch.cpp
        runtime/work_div.cpp
        memory/allocation.cpp
        memory/copy.cpp
        grid/field_state.cpp
        grid/grid_state.cpp
        grid/layout.cpp
        grid/storage.cpp
        stencil/stage_state.cpp
        halo/box_fill.cpp
        halo/ghosts.cpp
        schedule/plan.cpp
        schedule/tiling.cpp
        run/pass.cpp
        run/run.cpp)
