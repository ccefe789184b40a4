#pragma once

#include <suri/backends/cpu/queue.hpp>

namespace suri {
namespace detail::fibers {

struct DeviceMemory {
    static constexpr std::string_view name = "fibers";
};

struct Queue : cpu::Queue<true> {
    Queue(int device, QueueKind kind);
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

    /// Sets the order in which later launches run their blocks and threads. 0 means ascending order. The initial seed
    /// is the value of the environment variable SURI_FIBERS_SEED, or else 1.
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
    static bool reaches(void const* data);

    template <class Name>
    static void for_each_constant(int device, auto const& visit) {
        visit(&detail::cpu::constants<Name, true>[device]);
    }
};

} // namespace suri
