#include "graph.hpp"
#include "nvtx.hpp"
#include <suri/backends/gpu/driver.hpp>

#include <suri/backends/cuda.hpp>

#include <cuda_runtime_api.h>
#include <dlfcn.h>

namespace suri::detail::cuda {
namespace {

// Forwarding begins when the program starts, because a program may open a section before it first uses the GPU.
[[maybe_unused]] bool const forwarding = forward_activities_to_nvtx();

class Runtime final : public gpu::Runtime {
public:
    using StatusCode = gpu::StatusCode;

    std::string_view name() const override { return Api::name; }
    char const* describe(StatusCode status) const override {
        return cudaGetErrorString(static_cast<cudaError_t>(status));
    }
    void clear_error() override { cudaGetLastError(); }

    Meaning meaning(StatusCode status) const override {
        switch (status) {
        case cudaErrorNoDevice:
        case cudaErrorInsufficientDriver:
        case cudaErrorStubLibrary:
            return Meaning::no_device;
        case cudaErrorMemoryAllocation:
            return Meaning::no_memory;
        case cudaErrorNotReady:
            return Meaning::not_ready;
        case cudaErrorPeerAccessAlreadyEnabled:
            return Meaning::already_enabled;
        case cudaErrorCudartUnloading:
            return Meaning::unloading;
        default:
            return Meaning::failure;
        }
    }

    StatusCode device_count(int* count) override { return cudaGetDeviceCount(count); }
    StatusCode set_device(int device) override { return cudaSetDevice(device); }
    StatusCode wait_for_device() override { return cudaDeviceSynchronize(); }
    StatusCode can_access_peer(int* can, int device, int peer) override {
        return cudaDeviceCanAccessPeer(can, device, peer);
    }
    StatusCode enable_peer_access(int peer) override { return cudaDeviceEnablePeerAccess(peer, 0); }

    StatusCode current_device(int* device) override {
        StatusCode const status = cudaGetDevice(device);
        if (status == cudaSuccess && *device == 0 && !has_context())
            *device = -1;
        return status;
    }

    StatusCode describe_device(int device, gpu::DeviceDescription* description) override {
        cudaDeviceProp found{};
        StatusCode const status = cudaGetDeviceProperties(&found, device);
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
                           .max_blocks = {found.maxGridSize[0], found.maxGridSize[1], found.maxGridSize[2]},
                           .max_shared_bytes = static_cast<Index>(found.sharedMemPerBlockOptin),
                           .warp_size = found.warpSize},
            .max_copy_pitch = static_cast<Index>(found.memPitch),
            .architecture = join({"sm_", found.major, found.minor})};
        return status;
    }

    StatusCode allocate(void** data, std::size_t bytes, Place place) override {
        return place == Place::pinned    ? cudaHostAlloc(data, bytes, cudaHostAllocPortable | cudaHostAllocMapped)
               : place == Place::managed ? cudaMallocManaged(data, bytes, cudaMemAttachGlobal)
                                         : cudaMalloc(data, bytes);
    }

    StatusCode deallocate(void* data, Place place) override {
        return place == Place::pinned ? cudaFreeHost(data) : cudaFree(data);
    }

    StatusCode free_memory(std::size_t* bytes) override {
        std::size_t total = 0;
        return cudaMemGetInfo(bytes, &total);
    }

    StatusCode register_host(void** for_kernels, void* data, std::size_t bytes) override {
        if (StatusCode const status = cudaHostRegister(data, bytes, cudaHostRegisterPortable | cudaHostRegisterMapped))
            return status;
        StatusCode const status = cudaHostGetDevicePointer(for_kernels, data, 0);
        if (status != cudaSuccess)
            unregister_host(data);
        return status;
    }

    StatusCode unregister_host(void* data) override { return cudaHostUnregister(data); }

    StatusCode symbol_address(void** address, void const* symbol) override {
        return cudaGetSymbolAddress(address, symbol);
    }

    StatusCode create_stream(void** stream) override {
        cudaStream_t made = nullptr;
        StatusCode const status = cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking);
        *stream = made;
        return status;
    }

    StatusCode destroy_stream(void* stream) override { return cudaStreamDestroy(as_stream(stream)); }
    StatusCode query_stream(void* stream) override { return cudaStreamQuery(as_stream(stream)); }
    StatusCode wait_for_stream(void* stream) override { return cudaStreamSynchronize(as_stream(stream)); }

    StatusCode copy(void* stream, void* to, void const* from, std::size_t bytes) override {
        return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, as_stream(stream));
    }

    StatusCode copy_rows(void* stream, void* to, std::size_t to_pitch, void const* from, std::size_t from_pitch,
                         std::size_t row_bytes, std::size_t rows) override {
        return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, cudaMemcpyDefault, as_stream(stream));
    }

    StatusCode add_callback(void* stream, void* data) override {
        return cudaLaunchHostFunc(as_stream(stream), &gpu::run_callback, data);
    }

    StatusCode create_event(void** event, bool timed) override {
        cudaEvent_t made = nullptr;
        StatusCode const status = cudaEventCreateWithFlags(&made, timed ? cudaEventDefault : cudaEventDisableTiming);
        *event = made;
        return status;
    }

    StatusCode destroy_event(void* event) override { return cudaEventDestroy(as_event(event)); }
    StatusCode record_event(void* event, void* stream) override {
        return cudaEventRecord(as_event(event), as_stream(stream));
    }
    StatusCode query_event(void* event) override { return cudaEventQuery(as_event(event)); }
    StatusCode wait_for_event(void* event) override { return cudaEventSynchronize(as_event(event)); }

    StatusCode stream_wait_for_event(void* stream, void* event) override {
        return cudaStreamWaitEvent(as_stream(stream), as_event(event), 0);
    }

    StatusCode milliseconds_between(float* milliseconds, void* start, void* end) override {
        return cudaEventElapsedTime(milliseconds, as_event(start), as_event(end));
    }

    StatusCode describe_kernel(void const* entry, KernelProperties* properties) override {
        cudaFuncAttributes found{};
        StatusCode const status = cudaFuncGetAttributes(&found, entry);
        *properties = {found.maxThreadsPerBlock, found.numRegs, static_cast<Index>(found.sharedSizeBytes),
                       static_cast<Index>(found.localSizeBytes)};
        return status;
    }

    StatusCode allow_dynamic_shared(void const* entry, int bytes) override {
        return cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    }

    // Unlike <<<>>> with cudaGetLastError, this reports no failure of an earlier call.
    StatusCode launch(void* stream, void const* entry, Vec<3, unsigned> blocks, Vec<3, unsigned> threads,
                      std::size_t shared_bytes, void** arguments) override {
        return cudaLaunchKernel(entry, dim3(blocks[0], blocks[1], blocks[2]), dim3(threads[0], threads[1], threads[2]),
                                arguments, shared_bytes, as_stream(stream));
    }

    StatusCode load_module(void** module, void const* image) override {
        return call_driver("cuModuleLoadData", module, image);
    }

    StatusCode find_kernel(void** kernel, void* module, char const* name) override {
        return call_driver("cuModuleGetFunction", kernel, module, name);
    }

    StatusCode allow_loaded_shared(void* kernel, int bytes) override {
        // The driver numbers this attribute as the runtime does.
        return call_driver("cuFuncSetAttribute", kernel, int{cudaFuncAttributeMaxDynamicSharedMemorySize}, bytes);
    }

    StatusCode launch_loaded(void* stream, void* kernel, Vec<3, unsigned> blocks, Vec<3, unsigned> threads,
                             std::size_t shared_bytes, void** arguments) override {
        return call_driver("cuLaunchKernel", kernel, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
                           threads[2], static_cast<unsigned>(shared_bytes), stream, arguments,
                           static_cast<void**>(nullptr));
    }

    Shared<gpu::LaunchGraph> make_graph() override { return make_launch_graph(); }

    gpu::Driver driver{*this};

private:
    /// The runtime has already loaded the driver's library, so programs need not link it.
    static void* driver_symbol(char const* name) {
        static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
        return driver == nullptr ? nullptr : dlsym(driver, name);
    }

    /// The driver numbers its errors as the runtime does.
    template <class... Args>
    static StatusCode call_driver(char const* name, Args... args) {
        auto* const function = reinterpret_cast<int (*)(Args...)>(driver_symbol(name));
        return function == nullptr ? cudaErrorInsufficientDriver : function(args...);
    }

    /// Returns whether the calling thread has a context. The runtime cannot tell, so this asks the driver.
    static bool has_context() {
        static auto* const get = reinterpret_cast<int (*)(void**)>(driver_symbol("cuCtxGetCurrent"));
        void* context = nullptr;
        return get == nullptr || get(&context) != 0 || context != nullptr;
    }

    static cudaStream_t as_stream(void* stream) { return static_cast<cudaStream_t>(stream); }
    static cudaEvent_t as_event(void* event) { return static_cast<cudaEvent_t>(event); }
};

} // namespace

// This object is not process-wide, because each shared library may have its own copy of the static runtime, which knows
// only that library's kernels.
gpu::Driver& Api::driver() {
    static auto* const runtime = new Runtime;
    return runtime->driver;
}

} // namespace suri::detail::cuda
