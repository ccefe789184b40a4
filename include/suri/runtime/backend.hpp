// A backend is a tag type with the static members below. The host's free functions check their arguments, and then call
// these members.
//
//   Acc::name                            for messages and `with_accelerator`
//   Acc::shape                           the work divisions and algorithms that suit it
//   Acc::Memory                          a tag with a `name`: backends with the same one can use each other's buffers
//   Acc::default_queue                   the kind that `make_queue` makes
//   Acc::device_count()                  0 where the hardware or its driver is missing
//   Acc::properties(device)              cheap enough to call at every launch
//   Acc::kernel_properties<N, Idx, Kernel, Arguments...>(device)          likewise
//   Acc::enable_peer_access(device, peer)
//   Acc::allocate(request)               aligned to `allocation_alignment`; null if the memory is not there
//   Acc::deallocate(data, request)       never throws
//   Acc::for_each_constant<Name>(device, visit)     calls `visit(address)` wherever the device keeps that constant
//   Acc::Accelerator<N, Idx>               the handle that kernels receive
//   Acc::reaches(pointer)                only if that is `checked`: whether kernels may touch the memory
//   Acc::Queue queue(device, kind)       a `backend::QueueModel`, which also has
//   queue.launch<N, Idx>(label, division, kernel, arguments...)     calls `kernel(acc, arguments...)` once for each
//                                        thread of a WorkDiv<4>, whose axes from `N` on are 1
//
// A backend may also have these members:
//
//   Acc::free_memory(device)
//   Acc::wait_for_device(device)         waits for work that did not come through an asynchronous queue of Suri's
//   Acc::register_host(data, request)    pins the host's memory, and returns its address for kernels
//   Acc::unregister_host(data, request)  never throws
//   Acc::hand_out(data, request, element_bytes)     says what an allocation is used for from now on
//   Acc::rejects<Kernel, Arguments...>   whether one of them is a lambda that its compiler cannot pass to a kernel
//   Acc::Queue queue(device)             for a user who has not chosen the kind
//   queue.launch_on_extents<N, Idx>(...) replaces `launch` for a division that Suri has chosen, if
//                                        `Acc::Queue::launches_on_extents` is true
//
// Callers have checked every argument, and never pass empty work.
#pragma once

#include <suri/kernel/accelerator.hpp>
#include <suri/runtime/queue_model.hpp>

#include <string_view>

namespace suri {

/// A backend has this as its `Memory` if the host can read and write its buffers.
struct HostMemory {
    static constexpr std::string_view name = "host";
};

/// Says where a buffer lies. On a CPU backend, all three places are the same memory.
enum class Place : std::uint8_t {
    device,
    /// It lies on the host and is never paged out, so copies overlap with other work, and kernels can reach it.
    pinned,
    /// It moves by itself to the host or the device, whichever touches it.
    managed,
};

inline constexpr Index allocation_alignment = 256;

struct DeviceProperties {
    std::string_view name;
    Index memory_bytes = 0;
    /// This counts the threads of a CPU backend, or the multiprocessors of a GPU.
    Index processors = 1;
    /// The shared cache is the last level. The private cache is the level that each processor has to itself.
    Index shared_cache_bytes = 0;
    Index private_cache_bytes = 0;
    /// Rows of buffers and fields start at multiples of this many bytes.
    Index row_alignment = 64;
    Index max_threads_per_block = 1024;
    /// These two limits hold for each axis. In a launch of four axes, the last limit holds for the product of the last
    /// two.
    Vec<3> max_threads = {1024, 1024, 1024};
    Vec<3> max_blocks = Vec<3>::all(INT64_MAX);
    /// This limits the product of blocks and threads along any one axis.
    Index max_threads_per_axis = INT64_MAX;
    /// This limits a block's static and dynamic shared memory together.
    Index max_shared_bytes = Index{16} << 20;
    int warp_size = 32;
    /// A large CPU has several last-level caches, each of `shared_cache_bytes` and each for a group of cores.
    Index shared_caches = 1;
    Index cores_per_shared_cache = 1;
};

/// Describes a kernel as a GPU's compiler has built it. On a CPU only the first member is set, from the kernel's launch
/// bounds.
struct KernelProperties {
    Index max_threads_per_block = INT64_MAX;
    Index registers = 0;
    Index static_shared_bytes = 0;
    /// This is the size of a thread's stack, including spilled registers.
    Index local_bytes = 0;
};

namespace backend {

struct MemoryRequest {
    int device = 0;
    Index bytes = 0;
    Place place = Place::device;
    std::string_view label{}; ///< Only `allocate` and `hand_out` get it, and it is valid only during those calls.
};

} // namespace backend

template <class Acc>
concept Backend = requires(int device, backend::MemoryRequest request, void* data) {
    requires Accelerator<typename Acc::template Accelerator<1, Index>>;
    requires std::derived_from<typename Acc::Queue, backend::QueueModel>;
    requires std::constructible_from<typename Acc::Queue, int, QueueKind>;
    { Acc::name } -> std::convertible_to<std::string_view>;
    { Acc::Memory::name } -> std::convertible_to<std::string_view>;
    { Acc::shape } -> std::convertible_to<Shape>;
    { Acc::default_queue } -> std::convertible_to<QueueKind>;
    { Acc::device_count() } -> std::same_as<int>;
    { Acc::properties(device) } -> std::convertible_to<DeviceProperties>;
    { Acc::allocate(request) } -> std::same_as<void*>;
    { Acc::deallocate(data, request) } noexcept;
};

} // namespace suri
