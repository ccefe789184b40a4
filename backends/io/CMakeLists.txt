if(NOT SURI_IO)
    return()
endif()

suri_add_library(io
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::common
    EXPORT io
    SOURCES
        arrays.cpp
        background.cpp
        checkpoint.cpp
        config.cpp
        contents.cpp
        files.cpp
        font.cpp
        frames.cpp
        image.cpp
        loop.cpp
        npy.cpp
        picture.cpp
        png.cpp
        progress.cpp
        raw.cpp
        series.cpp
        snapshot.cpp
        state.cpp
        xdmf.cpp)

# The libraries are linked by their paths, so an installed Suri gets the very ones that it was built with.
find_package(PNG QUIET)
if(PNG_FOUND)
    target_include_directories(suri_io SYSTEM PRIVATE ${PNG_INCLUDE_DIRS})
    target_link_libraries(suri_io PRIVATE ${PNG_LIBRARIES})
    target_compile_definitions(suri_io PRIVATE SURI_HAS_PNG)
else()
    message(STATUS "Suri: suri::io will write no pictures, since libpng was not found")
endif()

include(CheckLanguage)
if(NOT CMAKE_C_COMPILER_LOADED AND NOT CMAKE_DISABLE_FIND_PACKAGE_HDF5)
    check_language(C) # FindHDF5 cannot do without it
endif()
if(CMAKE_C_COMPILER)
    enable_language(C)
    if(TARGET suri::mpi AND NOT DEFINED HDF5_PREFER_PARALLEL)
        set(HDF5_PREFER_PARALLEL ON)
    endif()
    find_package(HDF5 1.10.7 QUIET COMPONENTS C)
endif()
if(HDF5_FOUND AND HDF5_IS_PARALLEL)
    set(MPI_CXX_SKIP_MPICXX ON)
    find_package(MPI QUIET COMPONENTS CXX)
    set(HDF5_FOUND ${MPI_CXX_FOUND})
    target_include_directories(suri_io SYSTEM PRIVATE ${MPI_CXX_INCLUDE_DIRS})
    list(APPEND HDF5_C_LIBRARIES ${MPI_CXX_LIBRARIES})
    target_compile_definitions(suri_io PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
endif()
if(HDF5_FOUND)
    target_sources(suri_io PRIVATE hdf5/foreign.cpp hdf5/library.cpp hdf5/read.cpp hdf5/write.cpp)
    target_include_directories(suri_io SYSTEM PRIVATE ${HDF5_INCLUDE_DIRS})
    target_link_libraries(suri_io PRIVATE ${HDF5_C_LIBRARIES})
    if(suri_IS_TOP_LEVEL)
        suri_lint_as_host_code(hdf5/absent.cpp suri::common)
    endif()
else()
    target_sources(suri_io PRIVATE hdf5/absent.cpp)
    message(STATUS "Suri: suri::io will have no checkpoints or frames, since HDF5 was not found")
endif()
set_target_properties(suri_io PROPERTIES SURI_HAS_HDF5 "${HDF5_FOUND}" SURI_HAS_PNG "${PNG_FOUND}")
