# Enables HIP in the including directory.

# Debian and Ubuntu keep ROCm's files in their multiarch folder, where CMake 3.25 and clang do not look.
function(_suri_point_at_multiarch_rocm)
    get_filename_component(libraries "${SURI_HIP_LIBRARY}" DIRECTORY)
    if(NOT libraries MATCHES "^/usr/lib/." OR NOT EXISTS "${libraries}/cmake/hip-lang/hip-lang-config.cmake")
        return()
    endif()
    set(root "${CMAKE_BINARY_DIR}/CMakeFiles/suri_rocm")
    file(CONFIGURE OUTPUT "${root}/lib/cmake/hip-lang/hip-lang-config.cmake" @ONLY CONTENT [[
list(APPEND CMAKE_PREFIX_PATH "@libraries@/cmake")
include("@libraries@/cmake/hip-lang/hip-lang-config.cmake")
]])
    set(CMAKE_HIP_COMPILER_ROCM_ROOT "${root}" CACHE PATH "Where CMake looks for ROCm's files")

    # The device library's bitcode suits only the clang that hipcc wraps.
    if(NOT CMAKE_HIP_COMPILER AND NOT DEFINED ENV{HIPCXX})
        # Beside nvcc, hipcc may take the machine for one of NVIDIA's.
        execute_process(COMMAND ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd hipcc --offload-arch=gfx90a --version
                        OUTPUT_VARIABLE version ERROR_QUIET)
        if(version MATCHES "clang version ([0-9]+)")
            find_program(CMAKE_HIP_COMPILER clang++-${CMAKE_MATCH_1})
        endif()
    endif()
    if(EXISTS "${libraries}/amdgcn/bitcode")
        set(CMAKE_HIP_FLAGS "${CMAKE_HIP_FLAGS} --rocm-path=/usr --rocm-device-lib-path=${libraries}/amdgcn/bitcode"
            PARENT_SCOPE)
    endif()
endfunction()

if(NOT CMAKE_HIP_COMPILER_LOADED)
    _suri_point_at_multiarch_rocm()
    # CMake would ask the GPU that is present, and stop if there is none.
    if(NOT CMAKE_HIP_ARCHITECTURES AND NOT EXISTS /dev/kfd)
        set(CMAKE_HIP_ARCHITECTURES gfx90a CACHE STRING "AMD GPUs to compile for")
    endif()
    enable_language(HIP)
endif()
