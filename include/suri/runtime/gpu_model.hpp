// What the performance model knows of GPUs.
#pragma once

#include <suri/runtime/work_div.hpp>

namespace suri::detail {

/// From the makers' data sheets. All but the bandwidth is for one multiprocessor.
struct GpuDescription {
    std::string_view name; ///< a part of the device's
    Index processors;
    double clock;
    double memory_bandwidth;
    Index shared_bytes;
    Index registers;
    Index threads;
    Index blocks;
    double double_lanes; ///< operations in a cycle
    double lanes;        ///< instructions of threads that start in a cycle

    std::string_view architecture = "sm_80"; ///< as its compiler names it
    Index thread_registers = 255;
    double cache_rate = 128;  ///< bytes in a cycle, from the first level
    double shared_rate = 128; ///< likewise

    /// The threads that a multiprocessor holds at once, in such blocks.
    Index resident_threads(Index block_threads, Index block_bytes, Index used_registers) const;

    bool operator==(GpuDescription const&) const = default;
};

/// Null unless one has exactly this name.
GpuDescription const* description_named(std::string_view name);

/// Null unless one has this name and as many multiprocessors.
GpuDescription const* description_of(DeviceProperties const& device);

/// That, or else a guess that is good enough to rank candidates.
GpuDescription const& nearest_description(DeviceProperties const& device);

/// 256 threads, unless the kernel allows fewer, or another size lets an eighth more of them be resident.
Index block_size_for(DeviceProperties const& device, KernelProperties const& kernel);

/// Up to `most` threads: as many along x as it can use, then along y, and so on. Beyond the blocks that the device
/// allows, threads take several elements.
WorkDiv<4> divide_for_gpu(Vec<4> const& extents, DeviceProperties const& device, Index most);

} // namespace suri::detail
