if(NOT SURI_CUDA)
    return()
endif()
suri_find_cuda(12)
if(NOT CUDAToolkit_FOUND)
    message(STATUS "Suri: no cuda backend, since the CUDA Toolkit, ${SURI_OLDEST_CUDA} or later, was not found")
    return()
endif()

suri_add_library(cuda SOURCES graph.cpp nvtx.cpp runtime.cpp LINK suri::serial suri::gpu CUDA::cudart_static EXPORT cuda)
suri_mark_backend(cuda ACCELERATOR AccCuda LANGUAGE CUDA)
# If a kernel calls a helper that lacks SURI_FN, nvcc would only warn, and drop the kernel's loads and stores.
target_compile_options(suri_cuda INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--expt-relaxed-constexpr;--Werror=cross-execution-space-call>")
