#include <suri/backends/gpu/driver.hpp>

#include <suri/backends/hip.hpp>

#include <hip/hip_runtime_api.h>

namespace suri::detail::hip {
namespace {

class Runtime final : public gpu::Runtime {
public:
    using StatusCode = gpu::StatusCode;

    std::string_view name() const override { return Api::name; }
    char const* describe(StatusCode status) const override {
        return hipGetErrorString(static_cast<hipError_t>(status));
    }
    void clear_error() override { static_cast<void>(hipGetLastError()); }

    Meaning meaning(StatusCode status) const override {
        switch (status) {
        case hipErrorNoDevice:
        case hipErrorInsufficientDriver:
            return Meaning::no_device;
        case hipErrorOutOfMemory:
            return Meaning::no_memory;
        case hipErrorNotReady:
            return Meaning::not_ready;
        case hipErrorPeerAccessAlreadyEnabled:
            return Meaning::already_enabled;
        case hipErrorDeinitialized:
            return Meaning::unloading;
        default:
            return Meaning::failure;
        }
    }

    StatusCode device_count(int* count) override { return hipGetDeviceCount(count); }
    StatusCode current_device(int* device) override { return hipGetDevice(device); }
    StatusCode set_device(int device) override { return hipSetDevice(device); }
    StatusCode wait_for_device() override { return hipDeviceSynchronize(); }
    StatusCode can_access_peer(int* can, int device, int peer) override {
        return hipDeviceCanAccessPeer(can, device, peer);
    }
    StatusCode enable_peer_access(int peer) override { return hipDeviceEnablePeerAccess(peer, 0); }

    StatusCode describe_device(int device, gpu::DeviceDescription* description) override {
        hipDeviceProp_t found{};
        StatusCode const status = hipGetDeviceProperties(&found, device);
        *description = {
            .name = found.name,
            .properties = {.name = {},
                           .memory_bytes = static_cast<Index>(found.totalGlobalMem),
                           .processors = found.multiProcessorCount,
                           .shared_cache_bytes = found.l2CacheSize,
                           .private_cache_bytes = static_cast<Index>(found.maxSharedMemoryPerMultiProcessor),
                           .row_alignment = 128,
                           .max_threads_per_block = found.maxThreadsPerBlock,
                           .max_threads = {found.maxThreadsDim[0], found.maxThreadsDim[1], found.maxThreadsDim[2]},
                           .max_blocks = {found.maxGridSize[0], found.maxGridSize[1], found.maxGridSize[2]},
                           .max_threads_per_axis = UINT32_MAX,
                           .max_shared_bytes = static_cast<Index>(found.sharedMemPerBlock),
                           .warp_size = found.warpSize},
            .max_copy_pitch = static_cast<Index>(found.memPitch),
            .architecture = found.gcnArchName};
        return status;
    }

    StatusCode allocate(void** data, std::size_t bytes, Place place) override {
        // Atomics and fences of the system's scope need coherent memory.
        constexpr unsigned pinned = hipHostMallocPortable | hipHostMallocMapped | hipHostMallocCoherent;
        return place == Place::pinned    ? hipHostMalloc(data, bytes, pinned)
               : place == Place::managed ? hipMallocManaged(data, bytes, hipMemAttachGlobal)
                                         : hipMalloc(data, bytes);
    }

    StatusCode deallocate(void* data, Place place) override {
        return place == Place::pinned ? hipHostFree(data) : hipFree(data);
    }

    StatusCode free_memory(std::size_t* bytes) override {
        std::size_t total = 0;
        return hipMemGetInfo(bytes, &total);
    }

    StatusCode register_host(void** for_kernels, void* data, std::size_t bytes) override {
        if (StatusCode const status = hipHostRegister(data, bytes, hipHostRegisterPortable | hipHostRegisterMapped))
            return status;
        StatusCode const status = hipHostGetDevicePointer(for_kernels, data, 0);
        if (status != hipSuccess)
            unregister_host(data);
        return status;
    }

    StatusCode unregister_host(void* data) override { return hipHostUnregister(data); }

    StatusCode symbol_address(void** address, void const* symbol) override {
        return hipGetSymbolAddress(address, symbol);
    }

    StatusCode create_stream(void** stream) override {
        hipStream_t made = nullptr;
        StatusCode const status = hipStreamCreateWithFlags(&made, hipStreamNonBlocking);
        *stream = made;
        return status;
    }

    StatusCode destroy_stream(void* stream) override { return hipStreamDestroy(as_stream(stream)); }
    StatusCode query_stream(void* stream) override { return hipStreamQuery(as_stream(stream)); }
    StatusCode wait_for_stream(void* stream) override { return hipStreamSynchronize(as_stream(stream)); }

    StatusCode copy(void* stream, void* to, void const* from, std::size_t bytes) override {
        return hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, as_stream(stream));
    }

    StatusCode copy_rows(void* stream, void* to, std::size_t to_pitch, void const* from, std::size_t from_pitch,
                         std::size_t row_bytes, std::size_t rows) override {
        return hipMemcpy2DAsync(to, to_pitch, from, from_pitch, row_bytes, rows, hipMemcpyDefault, as_stream(stream));
    }

    StatusCode add_callback(void* stream, void* data) override {
        // hipLaunchHostFunc does not link in HIP 5.2.
        auto const callback = [](hipStream_t, hipError_t status, void* given) {
            if (status == hipSuccess)
                gpu::run_callback(given);
        };
        return hipStreamAddCallback(as_stream(stream), callback, data, 0);
    }

    StatusCode create_event(void** event, bool timed) override {
        hipEvent_t made = nullptr;
        StatusCode const status = hipEventCreateWithFlags(&made, timed ? hipEventDefault : hipEventDisableTiming);
        *event = made;
        return status;
    }

    StatusCode destroy_event(void* event) override { return hipEventDestroy(as_event(event)); }
    StatusCode record_event(void* event, void* stream) override {
        return hipEventRecord(as_event(event), as_stream(stream));
    }
    StatusCode query_event(void* event) override { return hipEventQuery(as_event(event)); }
    StatusCode wait_for_event(void* event) override { return hipEventSynchronize(as_event(event)); }

    StatusCode stream_wait_for_event(void* stream, void* event) override {
        return hipStreamWaitEvent(as_stream(stream), as_event(event), 0);
    }

    StatusCode milliseconds_between(float* milliseconds, void* start, void* end) override {
        return hipEventElapsedTime(milliseconds, as_event(start), as_event(end));
    }

    StatusCode describe_kernel(void const* entry, KernelProperties* properties) override {
        hipFuncAttributes found{};
        StatusCode const status = hipFuncGetAttributes(&found, entry);
        *properties = {found.maxThreadsPerBlock, found.numRegs, static_cast<Index>(found.sharedSizeBytes),
                       static_cast<Index>(found.localSizeBytes)};
        return status;
    }

    // Under HIP, a block can use all the shared memory without opting in.
    StatusCode allow_dynamic_shared(void const* /*entry*/, int /*bytes*/) override { return hipSuccess; }

    // Unlike <<<>>> with hipGetLastError, this reports no failure of an earlier call.
    StatusCode launch(void* stream, void const* entry, Vec<3, unsigned> blocks, Vec<3, unsigned> threads,
                      std::size_t shared_bytes, void** arguments) override {
        return hipLaunchKernel(entry, dim3(blocks[0], blocks[1], blocks[2]), dim3(threads[0], threads[1], threads[2]),
                               arguments, shared_bytes, as_stream(stream));
    }

    StatusCode load_module(void** module, void const* image) override {
        return hipModuleLoadData(reinterpret_cast<hipModule_t*>(module), image);
    }

    StatusCode find_kernel(void** kernel, void* module, char const* name) override {
        return hipModuleGetFunction(reinterpret_cast<hipFunction_t*>(kernel), static_cast<hipModule_t>(module), name);
    }

    // An AMD kernel may always take all shared memory.
    StatusCode allow_loaded_shared(void* /*kernel*/, int /*bytes*/) override { return hipSuccess; }

    StatusCode launch_loaded(void* stream, void* kernel, Vec<3, unsigned> blocks, Vec<3, unsigned> threads,
                             std::size_t shared_bytes, void** arguments) override {
        return hipModuleLaunchKernel(static_cast<hipFunction_t>(kernel), blocks[0], blocks[1], blocks[2], threads[0],
                                     threads[1], threads[2], static_cast<unsigned>(shared_bytes), as_stream(stream),
                                     arguments, nullptr);
    }

    gpu::Driver driver{*this};

private:
    static hipStream_t as_stream(void* stream) { return static_cast<hipStream_t>(stream); }
    static hipEvent_t as_event(void* event) { return static_cast<hipEvent_t>(event); }
};

} // namespace

gpu::Driver& Api::driver() {
    static auto* const runtime = new Runtime;
    return runtime->driver;
}

} // namespace suri::detail::hip
