#pragma once

#include <suri/backends/gpu/backend.hpp>

#include <cuda_runtime_api.h>

namespace suri {
namespace detail {

#ifdef __CUDACC__
template <class Body, class... Args>
__global__ void cuda_entry(Body body, Args... args) {
    std::as_const(body)(std::as_const(args)...);
}
#endif

#if SURI_DEVICE_PASS
#define SURI_CUDA_REGISTER(name) {name.x, name.y, name.z}
#else
#define SURI_CUDA_REGISTER(name)                                                                                       \
    {                                                                                                                  \
    }
#endif

/// The table that <suri/backends/gpu/api.hpp> describes.
struct CudaApi {
    static constexpr std::string_view name = "cuda";
    using Status = cudaError_t;
    using Stream = cudaStream_t;
    static constexpr Status success = cudaSuccess;

    static char const* describe(Status status) { return cudaGetErrorString(status); }
    static bool means_no_memory(Status status) { return status == cudaErrorMemoryAllocation; }
    static void clear_error() { cudaGetLastError(); }

    static bool means_no_device(Status status) {
        return status == cudaErrorNoDevice || status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary;
    }

    static Status device_count(int* count) { return cudaGetDeviceCount(count); }
    static Status current_device(int* device) { return cudaGetDevice(device); }
    static Status set_device(int device) { return cudaSetDevice(device); }
    static Status wait_for_device() { return cudaDeviceSynchronize(); }

    static Status describe_device(int device, gpu::DeviceDescription* description) {
        cudaDeviceProp found{};
        Status const status = cudaGetDeviceProperties(&found, device);
        *description = {
            .name = found.name,
            .properties = {.name = {},
                           .memory_bytes = static_cast<Index>(found.totalGlobalMem),
                           .processors = found.multiProcessorCount,
                           .shared_cache_bytes = found.l2CacheSize,
                           .private_cache_bytes = static_cast<Index>(found.sharedMemPerMultiprocessor),
                           .row_alignment = 128,
                           .max_threads_per_block = found.maxThreadsPerBlock,
                           .max_threads = {found.maxThreadsDim[0], found.maxThreadsDim[1], found.maxThreadsDim[2]},
                           .max_blocks = {found.maxGridSize[0], found.maxGridSize[1], found.maxGridSize[2]}},
            .max_copy_pitch = static_cast<Index>(found.memPitch)};
        return status;
    }

    static Status allocate(void** data, Index bytes) { return cudaMalloc(data, size(bytes)); }
    static Status deallocate(void* data) { return cudaFree(data); }

    static Status create_stream(Stream* stream) { return cudaStreamCreateWithFlags(stream, cudaStreamNonBlocking); }
    static Status destroy_stream(Stream stream) { return cudaStreamDestroy(stream); }
    static Status wait_for_stream(Stream stream) { return cudaStreamSynchronize(stream); }

    static Status copy(Stream stream, void* to, void const* from, Index bytes) {
        return cudaMemcpyAsync(to, from, size(bytes), cudaMemcpyDefault, stream);
    }

    static Status copy_rows(Stream stream, void* to, Index to_pitch, void const* from, Index from_pitch,
                            Index row_bytes, Index rows) {
        return cudaMemcpy2DAsync(to, size(to_pitch), from, size(from_pitch), size(row_bytes), size(rows),
                                 cudaMemcpyDefault, stream);
    }

#ifdef __CUDACC__
    static constexpr bool compiles_kernels = true;

    // Unlike <<<>>> with cudaGetLastError, this reports no failure of an earlier call.
    template <class Body, class... Args>
    static Status launch(Stream stream, Vec<3, int> blocks, Vec<3, int> threads, Body body, Args... args) {
        void* arguments[] = {&body, &args...};
        return cudaLaunchKernel(cuda_entry<Body, Args...>, dimensions(blocks), dimensions(threads), arguments, 0,
                                stream);
    }
#else
    static constexpr bool compiles_kernels = false;
#endif

    SURI_FN static Vec<3, int> block_index() { return SURI_CUDA_REGISTER(blockIdx); }
    SURI_FN static Vec<3, int> thread_index() { return SURI_CUDA_REGISTER(threadIdx); }
    SURI_FN static Vec<3, int> blocks() { return SURI_CUDA_REGISTER(gridDim); }
    SURI_FN static Vec<3, int> threads() { return SURI_CUDA_REGISTER(blockDim); }

private:
    static std::size_t size(Index count) { return static_cast<std::size_t>(count); }

    static dim3 dimensions(Vec<3, int> const& counts) {
        return {static_cast<unsigned>(counts[0]), static_cast<unsigned>(counts[1]), static_cast<unsigned>(counts[2])};
    }
};

#undef SURI_CUDA_REGISTER

} // namespace detail

/// NVIDIA GPUs. Files that launch kernels need nvcc; any file can allocate, copy and wait.
struct AccCuda : detail::gpu::Backend<detail::CudaApi> {};

} // namespace suri
