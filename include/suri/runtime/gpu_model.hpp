// This is what the performance model knows about GPUs.
#pragma once

#include <suri/runtime/work_div.hpp>

namespace suri::detail {

/// The figures come from the makers' data sheets. Those after the bandwidth are for one multiprocessor.
struct GpuDescription {
    std::string_view name; ///< The device's name contains this.
    Index processors;
    double clock;
    double memory_bandwidth;
    Index shared_bytes;
    Index registers;
    Index threads;
    Index blocks;
    double double_lanes; ///< This many operations on doubles start in a cycle.
    double lanes;        ///< This many threads start an instruction in a cycle.

    std::string_view architecture = "sm_80"; ///< This is the compiler's name for it.
    Index thread_registers = 255;
    double cache_rate = 128;  ///< The first-level cache delivers this many bytes in a cycle.
    double shared_rate = 128; ///< Shared memory delivers this many bytes in a cycle.

    /// Returns how many threads a multiprocessor holds at once, if each block has `block_threads` threads and
    /// `block_bytes` of shared memory, and each thread has `used_registers`.
    Index resident_threads(Index block_threads, Index block_bytes, Index used_registers) const;

    bool operator==(GpuDescription const&) const = default;
};

/// Returns the description with exactly this name, or null.
GpuDescription const* description_named(std::string_view name);

/// Returns the description that matches the device's name and its number of multiprocessors, or null.
GpuDescription const* description_of(DeviceProperties const& device);

/// Returns the device's description, or for an unknown device one of the same maker, which is good enough to rank
/// schedules.
GpuDescription const& nearest_description(DeviceProperties const& device);

/// Returns 256 threads, unless the kernel allows fewer, or another size lets an eighth more threads be resident.
Index block_size_for(DeviceProperties const& device, KernelProperties const& kernel);

/// Gives a block up to `most` threads: as many along x as are useful, then along y, and so on. If the extents need more
/// blocks than the device allows, each thread takes several elements.
WorkDiv<4> divide_for_gpu(Vec<4> const& extents, DeviceProperties const& device, Index most);

} // namespace suri::detail
