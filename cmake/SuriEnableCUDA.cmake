# Enables CUDA with C++20 in the including directory.

if(NOT CMAKE_CUDA_COMPILER_LOADED)
    suri_find_cuda() # A vendored Suri found it in a directory of its own.
    if(NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX} AND CUDAToolkit_NVCC_EXECUTABLE)
        set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
    endif()
    # nvcc 12 would choose sm_52, which adds doubles slowly and has no atomics of the system's scope.
    if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS} AND CUDAToolkit_VERSION VERSION_LESS 13)
        set(CMAKE_CUDA_ARCHITECTURES 60 CACHE STRING "NVIDIA GPUs to compile for")
    endif()
    enable_language(CUDA)
endif()

function(_suri_check_nvcc)
    get_property(oldest GLOBAL PROPERTY SURI_OLDEST_CUDA)
    get_property(is_checked GLOBAL PROPERTY SURI_NVCC_IS_CHECKED)
    set_property(GLOBAL PROPERTY SURI_NVCC_IS_CHECKED TRUE)
    if(is_checked OR NOT CMAKE_CUDA_COMPILER_ID STREQUAL NVIDIA)
        return()
    elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.1)
        message(FATAL_ERROR "Suri: nvcc ${CMAKE_CUDA_COMPILER_VERSION} crashes on Suri's headers; use CUDA ${oldest} or later")
    elseif(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS oldest)
        message(WARNING "Suri: nvcc ${CMAKE_CUDA_COMPILER_VERSION} compiles only simple kernels; use CUDA ${oldest} or later")
    endif()
endfunction()
_suri_check_nvcc()

# CMake learnt nvcc's flag in 3.25.2.
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
if(NOT cuda_std_20 IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
    list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
endif()
