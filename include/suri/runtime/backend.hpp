// A backend is a tag type with static members. The host's free functions are one hop from these.
//
//   Acc::name                            for messages
//   Acc::shape                           the work divisions and algorithms that suit it
//   Acc::Memory                          a tag: backends with the same one can use each other's buffers
//   Acc::device_count()                  0 where the hardware or its driver is missing
//   Acc::properties(device)              cheap enough to call at every launch
//   Acc::allocate(device, bytes)         aligned to `allocation_alignment`; null if the memory is not there
//   Acc::deallocate(device, data, bytes) takes effect only after the work that is already queued; never throws
//   Acc::Accelerator<N, I>               the handle that kernels receive
//   Acc::Queue queue(device)             runs work in order, now or later
//   queue.launch<I>(division, kernel, arguments...)   calls `kernel(acc, arguments...)` once for each thread
//   queue.copy(transfer)
//   queue.wait()                         returns when all is done, and throws if any of it failed
//
// Callers have checked every argument, and never pass empty work.
#pragma once

#include <suri/kernel/accelerator.hpp>

#include <cstddef>
#include <string_view>

namespace suri {

/// The `Memory` of backends whose buffers the host can read and write.
struct HostMemory {};

inline constexpr Index allocation_alignment = 256;

struct DeviceProperties {
    std::string_view name;
    Index memory_bytes = 0;
    /// Threads of a CPU backend; multiprocessors of a GPU.
    Index processors = 1;
    /// The last level of cache, and the level that each processor has to itself.
    Index shared_cache_bytes = 0;
    Index private_cache_bytes = 0;
    /// Rows of buffers and fields start at multiples of this many bytes.
    Index row_alignment = 64;
    Index max_threads_per_block = 1024;
    /// Limits per axis. In a launch of four axes, the last limit holds for the product of the last two.
    Vec<3> max_threads = {1024, 1024, 1024};
    Vec<3> max_blocks = Vec<3>::all(INT64_MAX);
};

/// A copy of `extents[1] * extents[2] * extents[3]` rows, between any host or device memory. All is in bytes.
struct Transfer {
    std::byte* to = nullptr;
    std::byte const* from = nullptr;
    Vec<4> extents;
    Vec<4> to_pitches;
    Vec<4> from_pitches;
};

template <class Acc>
concept Backend = requires(int device, Index bytes, void* data, typename Acc::Queue& queue, Transfer transfer) {
    typename Acc::Memory;
    requires Accelerator<typename Acc::template Accelerator<1, Index>>;
    requires std::constructible_from<typename Acc::Queue, int>;
    { Acc::name } -> std::convertible_to<std::string_view>;
    { Acc::shape } -> std::convertible_to<Shape>;
    { Acc::device_count() } -> std::same_as<int>;
    { Acc::properties(device) } -> std::convertible_to<DeviceProperties>;
    { Acc::allocate(device, bytes) } -> std::same_as<void*>;
    { Acc::deallocate(device, data, bytes) } noexcept;
    queue.copy(transfer);
    queue.wait();
};

} // namespace suri
