if(NOT SURI_IO)
    return()
endif()

suri_add_library(io
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::stencil
    EXPORT io
    SOURCES
        checkpoint/carried.cpp
        checkpoint/checkpoint.cpp
        checkpoint/traces.cpp
        dataflow.cpp
        files/files.cpp
        files/number.cpp
        files/set_aside.cpp
        frames/frame_index.cpp
        frames/frames.cpp
        frames/xdmf.cpp
        loop/background.cpp
        loop/loop.cpp
        loop/loop_checkpoints.cpp
        loop/output_clock.cpp
        loop/progress.cpp
        loop/shared_failure.cpp
        loop/signals.cpp
        picture/image.cpp
        picture/picture.cpp
        picture/png.cpp
        series/csv.cpp
        series/series.cpp
        series/series_layout.cpp
        state/contents.cpp
        state/shared_replacement.cpp
        state/snapshot.cpp
        state/state.cpp)

# The libraries are linked by their paths, so an installed Suri gets the very ones that it was built with.
suri_find_package(PNG)
if(PNG_FOUND)
    target_include_directories(suri_io SYSTEM PRIVATE ${PNG_INCLUDE_DIRS})
    target_link_libraries(suri_io PRIVATE ${PNG_LIBRARIES})
    target_compile_definitions(suri_io PRIVATE SURI_HAS_PNG)
else()
    message(STATUS "Suri: suri::io will write no pictures, since libpng was not found")
endif()

set(hdf5_problem "HDF5 was not found")
if(NOT CMAKE_DISABLE_FIND_PACKAGE_HDF5)
    suri_has_compiler(has_c C)
    if(has_c)
        enable_language(C)
        include(${PROJECT_SOURCE_DIR}/cmake/SuriHDF5.cmake)
        suri_find_hdf5()
    else()
        set(hdf5_problem "CMake needs a C compiler to find HDF5")
    endif()
endif()
if(hdf5_problem)
    target_sources(suri_io PRIVATE hdf5/absent.cpp)
    message(STATUS "Suri: suri::io will have no checkpoints or frames, since ${hdf5_problem}")
else()
    target_sources(suri_io PRIVATE hdf5/library.cpp hdf5/netcdf_view.cpp hdf5/read.cpp hdf5/write.cpp)
    target_include_directories(suri_io SYSTEM PRIVATE ${hdf5_includes})
    target_link_libraries(suri_io PRIVATE ${hdf5_libraries})
    target_compile_definitions(suri_io PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
    set_target_properties(suri_io PROPERTIES SURI_HAS_HDF5 ON)
    if(suri_IS_TOP_LEVEL)
        suri_lint_as_host_code(hdf5/absent.cpp suri::stencil)
    endif()
endif()
set_target_properties(suri_io PROPERTIES SURI_HAS_PNG "${PNG_FOUND}")

add_subdirectory(input)
