if(NOT SURI_JIT OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    return()
endif()

suri_add_library(jit
    HEADERS ${PROJECT_SOURCE_DIR}/include
    LINK suri::stencil ${CMAKE_DL_LIBS}
    SOURCES
        build.cpp
        cache.cpp
        cpu_source.cpp
        cpu_split.cpp
        formulas.cpp
        gpu_compiler.cpp
        gpu_model.cpp
        gpu_source.cpp
        gpu_split.cpp
        host_compiler.cpp
        order.cpp
        prelude.cpp
        reassociate.cpp
        specialise.cpp
        split.cpp
        stage.cpp
        writer.cpp)

# Where to look first at run time.
suri_find_cuda()
set(hip_folder "")
if(SURI_HIP_LIBRARY)
    cmake_path(GET SURI_HIP_LIBRARY PARENT_PATH hip_folder)
endif()
target_compile_definitions(suri_jit PRIVATE
    SURI_HOST_COMPILER="${CMAKE_CXX_COMPILER}"
    SURI_CUDA_FOLDER="${CUDAToolkit_LIBRARY_DIR}"
    SURI_HIP_FOLDER="${hip_folder}")
