#pragma once

#include <suri/backends/cpu/queue.hpp>

namespace suri {
namespace detail::fibers {

struct DeviceMemory {
    static constexpr std::string_view name = "fibers";
};

struct Timeline;

/// Runs its work as a queue of the host does, and records what that work touches and what orders it.
class Queue : public cpu::Queue<true> {
public:
    Queue(int device, QueueKind kind);
    /// Makes a queue whose kind the user has left to the backend. It is blocking, but on a GPU it would not be.
    explicit Queue(int device);
    ~Queue() override;

    void submit(cpu::KernelCall& call, std::size_t bytes, std::size_t alignment) override;
    void copy(Transfer const& transfer) override;
    void enqueue(Shared<backend::HostTask> const& task) override;
    Shared<backend::EventModel> record(bool timed) override;
    void wait_for(Shared<backend::EventModel> const& event) override;
    bool done() override;
    void wait() override;
    void finish() override;

private:
    Queue(int device, QueueKind kind, bool is_default);

    Shared<Timeline> timeline_;
};

} // namespace detail::fibers

/// Simulates a GPU with fibers on one core, and checks for mistakes that a real GPU would hide. Device 0 has the limits
/// of an NVIDIA H100, and device 1 those of an AMD MI250X, with its warps of 64 lanes.
struct AccFibers {
    static constexpr std::string_view name = "fibers";
    static constexpr Shape shape = Shape::gpu;
    static constexpr QueueKind default_queue = QueueKind::blocking;
    using Memory = detail::fibers::DeviceMemory;
    using Queue = detail::fibers::Queue;
    template <int N, class Idx>
    using Accelerator = detail::cpu::Accelerator<N, Idx, true>;

    /// Sets the order in which later launches run their blocks and threads, and what their shared memory holds at
    /// first. 0 means ascending order. The initial seed is the value of the environment variable SURI_FIBERS_SEED, or
    /// else 1.
    static void set_seed(std::uint64_t seed);

    static int device_count() { return 2; }
    static DeviceProperties properties(int device);
    static bool enable_peer_access(int /*device*/, int /*peer*/) { return true; }

    template <int N, class Idx, class Kernel, class... Args>
    static KernelProperties kernel_properties(int /*device*/) {
        return {};
    }

    static void* allocate(backend::MemoryRequest const& request);
    static void deallocate(void* data, backend::MemoryRequest const& request) noexcept;
    static void hand_out(void* data, backend::MemoryRequest const& request, Index element_bytes);
    static bool reaches(void const* data);
    static Index free_memory(int device);
    static void* register_host(void* data, backend::MemoryRequest const& request);
    static void unregister_host(void* data, backend::MemoryRequest const& request) noexcept;
    static void wait_for_device(int device);

    template <class Name>
    static void for_each_constant(int device, auto const& visit) {
        visit(&detail::cpu::constants<Name, true>[device]);
    }
};

} // namespace suri
