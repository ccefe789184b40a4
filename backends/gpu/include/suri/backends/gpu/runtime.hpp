// These are the calls of a vendor's runtime. They act on the calling thread's current device, and return 0 or the
// vendor's error code.
#pragma once

#include <suri/runtime/backend.hpp>

#include <string>

namespace suri::detail::gpu {

using StatusCode = int;

struct DeviceDescription {
    std::string name;
    DeviceProperties properties; ///< Its `name` is left empty, for the `Driver` to set.
    Index max_copy_pitch = 0;
    std::string architecture{}; ///< This is the name that the vendor's compiler uses.
};

/// A chain of launches that is described once, and then costs the host one call each time that it runs.
class LaunchGraph {
public:
    /// Appends a launch, and copies its arguments.
    virtual StatusCode add(void const* entry, Vec<3, unsigned> blocks, Vec<3, unsigned> threads,
                           std::size_t shared_bytes, void** arguments) = 0;
    /// Queues the chain `count` times. The graph may be destroyed while they run.
    virtual StatusCode replay(void* stream, Index count) = 0;

protected:
    ~LaunchGraph() = default;
};

class Runtime {
public:
    enum class Meaning : std::uint8_t { failure, no_device, no_memory, not_ready, already_enabled, unloading };

    virtual std::string_view name() const = 0;
    virtual char const* describe(StatusCode status) const = 0;
    virtual Meaning meaning(StatusCode status) const = 0;
    /// Forgets a failure that has been dealt with, so that the program's own checks do not find it.
    virtual void clear_error() = 0;

    virtual StatusCode device_count(int* count) = 0;
    virtual StatusCode describe_device(int device, DeviceDescription* description) = 0;
    /// Gives -1 if the thread has no current device yet, and selecting the default one would claim memory on it.
    virtual StatusCode current_device(int* device) = 0;
    virtual StatusCode set_device(int device) = 0;
    virtual StatusCode wait_for_device() = 0;
    virtual StatusCode can_access_peer(int* can, int device, int peer) = 0;
    virtual StatusCode enable_peer_access(int peer) = 0;

    virtual StatusCode allocate(void** data, std::size_t bytes, Place place) = 0;
    virtual StatusCode deallocate(void* data, Place place) = 0;
    virtual StatusCode free_memory(std::size_t* bytes) = 0;
    /// Pins the host's memory, and gives its address for kernels.
    virtual StatusCode register_host(void** for_kernels, void* data, std::size_t bytes) = 0;
    virtual StatusCode unregister_host(void* data) = 0;
    virtual StatusCode symbol_address(void** address, void const* symbol) = 0;

    /// Creates a stream that does not wait for the default stream.
    virtual StatusCode create_stream(void** stream) = 0;
    virtual StatusCode destroy_stream(void* stream) = 0;
    virtual StatusCode query_stream(void* stream) = 0;
    virtual StatusCode wait_for_stream(void* stream) = 0;
    virtual StatusCode copy(void* stream, void* to, void const* from, std::size_t bytes) = 0;
    virtual StatusCode copy_rows(void* stream, void* to, std::size_t to_pitch, void const* from, std::size_t from_pitch,
                                 std::size_t row_bytes, std::size_t rows) = 0;
    /// Makes the stream call `run_callback(data)`, unless the device has failed.
    virtual StatusCode add_callback(void* stream, void* data) = 0;

    virtual StatusCode create_event(void** event, bool timed) = 0;
    virtual StatusCode destroy_event(void* event) = 0;
    virtual StatusCode record_event(void* event, void* stream) = 0;
    virtual StatusCode query_event(void* event) = 0;
    virtual StatusCode wait_for_event(void* event) = 0;
    virtual StatusCode stream_wait_for_event(void* stream, void* event) = 0;
    virtual StatusCode milliseconds_between(float* milliseconds, void* start, void* end) = 0;

    virtual StatusCode describe_kernel(void const* entry, KernelProperties* properties) = 0;
    virtual StatusCode allow_dynamic_shared(void const* entry, int bytes) = 0;
    virtual StatusCode launch(void* stream, void const* entry, Vec<3, unsigned> blocks, Vec<3, unsigned> threads,
                              std::size_t shared_bytes, void** arguments) = 0;

    /// Loads machine code that was compiled at run time. It is never unloaded.
    virtual StatusCode load_module(void** module, void const* image) = 0;
    virtual StatusCode find_kernel(void** kernel, void* module, char const* name) = 0;
    virtual StatusCode allow_loaded_shared(void* kernel, int bytes) = 0;
    virtual StatusCode launch_loaded(void* stream, void* kernel, Vec<3, unsigned> blocks, Vec<3, unsigned> threads,
                                     std::size_t shared_bytes, void** arguments) = 0;

    /// Returns an empty graph, or null if the runtime has none that can be relied on.
    virtual Shared<LaunchGraph> make_graph() { return {}; }

protected:
    ~Runtime() = default;
};

void run_callback(void* data) noexcept;

} // namespace suri::detail::gpu
