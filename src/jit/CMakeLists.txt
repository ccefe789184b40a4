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
        fused/generator.cpp
        fused/kernel_source.cpp
        fused/kernel_terms.cpp
        fused/layout.cpp
        fused/pass.cpp
        fused/prelude.cpp
        fused/stage_source.cpp
        gpu_compiler.cpp
        gpu_model.cpp
        gpu_source.cpp
        gpu_split.cpp
        host_compiler.cpp
        machine_code.cpp
        order.cpp
        prelude.cpp
        reassociate.cpp
        specialise.cpp
        split.cpp
        stage.cpp
        writer.cpp)

# The stencil library refers to this weakly, so nothing else would take it from the archive.
target_link_options(suri_jit INTERFACE $<HOST_LINK:LINKER:--undefined=suri_jit_make_pass_generator>)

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
