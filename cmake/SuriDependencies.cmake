# Finding the optional libraries, for Suri's own build and for an installed copy.

macro(suri_find_boost_context)
    if(NOT TARGET Boost::context)
        find_package(boost_context 1.74 CONFIG QUIET HINTS ${Boost_DIR}/..)
    endif()
endmacro()

# Defines suri::hip_runtime. ROCm's own package would insist on a HIP compiler, which files that only copy do not need.
function(suri_find_hip)
    set(hints ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm)
    find_path(SURI_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ${hints} PATH_SUFFIXES include)
    find_library(SURI_HIP_LIBRARY amdhip64 HINTS ${hints} PATH_SUFFIXES lib)
    if(SURI_HIP_INCLUDE_DIR AND SURI_HIP_LIBRARY AND NOT TARGET suri::hip_runtime)
        add_library(suri::hip_runtime UNKNOWN IMPORTED)
        set_target_properties(suri::hip_runtime PROPERTIES
            IMPORTED_LOCATION ${SURI_HIP_LIBRARY}
            INTERFACE_INCLUDE_DIRECTORIES ${SURI_HIP_INCLUDE_DIR}
            INTERFACE_COMPILE_DEFINITIONS __HIP_PLATFORM_AMD__)
    endif()
endfunction()

macro(suri_find_mpi)
    if(NOT TARGET MPI::MPI_CXX)
        set(MPI_CXX_SKIP_MPICXX ON)
        find_package(MPI 3 QUIET COMPONENTS CXX)
        unset(MPI_CXX_SKIP_MPICXX)
    endif()
endmacro()
