# Finding the optional libraries, for Suri's own build and for an installed copy.

# Earlier releases of nvcc misread Suri's C++20. They still serve simple kernels, so they get a warning and no refusal.
set(SURI_OLDEST_CUDA 12.6)
set_property(GLOBAL PROPERTY SURI_OLDEST_CUDA ${SURI_OLDEST_CUDA})

# A failed search leaves entries in the cache that can keep a later one from finding what has since been installed. So a
# search begins with suri_list_cache, and passes the list to suri_forget_since if it fails.
macro(suri_list_cache variable)
    get_property(${variable} DIRECTORY PROPERTY CACHE_VARIABLES)
endmacro()

function(suri_forget_since earlier_entries)
    suri_list_cache(entries)
    list(REMOVE_ITEM entries ${earlier_entries})
    foreach(entry IN LISTS entries)
        unset(${entry} CACHE)
    endforeach()
endfunction()

# suri_find_package(<package> <argument>...): a quiet search. Test <package>_FOUND afterwards and not a target, since
# FindMPI makes its target even when it finds nothing.
macro(suri_find_package package)
    suri_list_cache(_suri_earlier_entries)
    find_package(${package} ${ARGN} QUIET)
    if(NOT ${package}_FOUND)
        suri_forget_since("${_suri_earlier_entries}")
    endif()
endmacro()

# CMake silently replaces a <package>_DIR that does not suit. `given` is the value that it had before the search.
function(suri_warn_if_ignored package given)
    if(NOT given)
        return()
    endif()
    get_filename_component(wanted "${given}" REALPATH)
    get_filename_component(used "${${package}_DIR}" REALPATH)
    cmake_path(IS_PREFIX wanted "${used}" is_honoured)
    if(NOT is_honoured)
        message(WARNING "Suri: ignoring ${package}_DIR=${given} and looking elsewhere, since it holds no usable ${package}; "
                        "name the folder of that package's *config.cmake file")
    endif()
endfunction()

# suri_find_config(<package> <argument>...): a quiet search for a package that brings its own CMake files.
macro(suri_find_config package)
    set(_suri_given_folder "${${package}_DIR}")
    find_package(${package} ${ARGN} CONFIG QUIET)
    suri_warn_if_ignored(${package} "${_suri_given_folder}")
endmacro()

# Sets `result` to whether the project has a compiler for the language. A missing one is looked for again next time.
function(suri_has_compiler result language)
    include(CheckLanguage)
    if(NOT CMAKE_${language}_COMPILER)
        unset(CMAKE_${language}_COMPILER CACHE)
    endif()
    check_language(${language})
    set(${result} "${CMAKE_${language}_COMPILER}" PARENT_SCOPE)
    if(NOT CMAKE_${language}_COMPILER)
        unset(CMAKE_${language}_COMPILER CACHE)
    endif()
endfunction()

macro(suri_find_boost_context)
    if(NOT TARGET Boost::context)
        suri_find_config(boost_context 1.74 HINTS ${Boost_DIR}/..)
    endif()
endmacro()

# hwloc brings no CMake files. Its release 2.0 is the first with a type for each level of cache.
function(suri_find_hwloc)
    if(TARGET suri::hwloc OR CMAKE_DISABLE_FIND_PACKAGE_hwloc)
        return()
    endif()
    find_path(SURI_HWLOC_HEADERS hwloc.h)
    find_library(SURI_HWLOC_LIBRARY hwloc)
    if(NOT SURI_HWLOC_HEADERS OR NOT SURI_HWLOC_LIBRARY)
        return()
    endif()
    # A static hwloc needs further libraries, which only linking shows.
    include(CheckCXXSourceCompiles)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_INCLUDES "${SURI_HWLOC_HEADERS}")
    set(CMAKE_REQUIRED_LIBRARIES "${SURI_HWLOC_LIBRARY}")
    check_cxx_source_compiles("#include <hwloc.h>
        int main() { hwloc_topology_t topology; return hwloc_topology_init(&topology) + HWLOC_OBJ_L3CACHE; }"
        SURI_HWLOC_LINKS)
    if(NOT SURI_HWLOC_LINKS)
        unset(SURI_HWLOC_LINKS CACHE)
        return()
    endif()
    add_library(suri::hwloc UNKNOWN IMPORTED GLOBAL)
    set_target_properties(suri::hwloc PROPERTIES
        IMPORTED_LOCATION "${SURI_HWLOC_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${SURI_HWLOC_HEADERS}")
endfunction()

macro(suri_find_tbb)
    if(NOT TARGET TBB::tbb)
        suri_find_config(TBB 2021)
    endif()
endmacro()

# CMake 3.25.1 stops at a toolkit without nvToolsExt, such as CUDA 13, if the project requires CMake 3.25.
macro(suri_find_cuda)
    set(_suri_minimum_cmake ${CMAKE_MINIMUM_REQUIRED_VERSION})
    set(CMAKE_MINIMUM_REQUIRED_VERSION 3.24)
    suri_find_package(CUDAToolkit ${ARGN})
    set(CMAKE_MINIMUM_REQUIRED_VERSION ${_suri_minimum_cmake})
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

# Sets `result` to whether there is an MPI::MPI_CXX that works. A target that the project has made by itself is trusted.
# FindMPI's counts only if its search succeeded, and is searched for again if that is not known here.
function(suri_find_mpi result)
    set(is_usable FALSE)
    if(TARGET MPI::MPI_CXX)
        get_target_property(has_failed MPI::MPI_CXX SURI_SEARCH_FAILED)
        get_target_property(is_alias MPI::MPI_CXX ALIASED_TARGET)
        if(NOT has_failed AND (MPI_CXX_FOUND OR is_alias OR NOT DEFINED CACHE{MPI_CXX_LINK_FLAGS}))
            set(is_usable TRUE)
        endif()
    endif()
    if(NOT is_usable)
        set(MPI_CXX_SKIP_MPICXX ON)
        suri_find_package(MPI 3 COMPONENTS CXX)
        set(is_usable ${MPI_FOUND})
        if(TARGET MPI::MPI_CXX AND NOT is_usable)
            set_target_properties(MPI::MPI_CXX PROPERTIES SURI_SEARCH_FAILED TRUE)
        endif()
    endif()
    set(${result} ${is_usable} PARENT_SCOPE)
endfunction()
