#pragma once

#include <suri/backends/gpu/backend.hpp>

#ifdef __HIP__
#include <suri/backends/hip/intrinsics.hpp>
#endif

// CUDA's and HIP's headers cannot be included in one file, and only this declaration is needed here.
struct ihipStream_t; // NOLINT(readability-identifier-naming)

namespace suri {
namespace detail::hip {

/// This is the table that <suri/backends/gpu/backend.hpp> describes.
struct Api {
    static constexpr std::string_view name = "hip";
    using Stream = ihipStream_t*;
    static gpu::Driver& driver();

#ifdef __HIP__
    static constexpr bool compiles_kernels = true;
    using Intrinsics = hip::Intrinsics;

    template <class Kernel, class... Args>
    static void const* entry() {
        if constexpr (HasLaunchBounds<Kernel>) {
            // HIP's second bound does not count blocks, but the wavefronts on each of a compute unit's four vector
            // units.
            constexpr auto bounds = Kernel::launch_bounds;
            constexpr int waves =
                greater(lesser(ceil_div(bounds.min_blocks * ceil_div(bounds.max_threads, 64), 4), 8), 1);
            return reinterpret_cast<void const*>(&gpu::bounded_entry<bounds.max_threads, waves, Kernel, Args...>);
        } else {
            return reinterpret_cast<void const*>(&gpu::entry<Kernel, Args...>);
        }
    }
#else
    static constexpr bool compiles_kernels = false;
    using Intrinsics = gpu::NoIntrinsics;
#endif
};

} // namespace detail::hip

/// Runs kernels on AMD GPUs. Files that launch kernels need a HIP compiler; any file can allocate, copy and wait.
struct AccHip : detail::gpu::Backend<detail::hip::Api> {};

} // namespace suri
