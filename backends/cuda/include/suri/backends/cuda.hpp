#pragma once

#include <suri/backends/gpu/backend.hpp>

#ifdef __CUDACC__
#include <suri/backends/cuda/intrinsics.hpp>
#endif

// CUDA's and HIP's headers cannot be included in one file, and only this declaration is needed here.
struct CUstream_st; // NOLINT(readability-identifier-naming)

namespace suri {
namespace detail::cuda {

/// This is the table that <suri/backends/gpu/backend.hpp> describes.
struct Api {
    static constexpr std::string_view name = "cuda";
    using Stream = CUstream_st*;
    static gpu::Driver& driver();

#ifdef __CUDACC__
    static constexpr bool compiles_kernels = true;
    using Intrinsics = cuda::Intrinsics;

    template <class Kernel, class... Args>
    static void const* entry() {
        if constexpr (HasLaunchBounds<Kernel>)
            return reinterpret_cast<void const*>(
                &gpu::bounded_entry<Kernel::launch_bounds.max_threads, Kernel::launch_bounds.min_blocks, Kernel,
                                    Args...>);
        else
            return reinterpret_cast<void const*>(&gpu::entry<Kernel, Args...>);
    }
#else
    static constexpr bool compiles_kernels = false;
    using Intrinsics = gpu::NoIntrinsics;
#endif
};

} // namespace detail::cuda

/// Runs kernels on NVIDIA GPUs. Files that launch kernels need nvcc; any file can allocate, copy and wait.
struct AccCuda : detail::gpu::Backend<detail::cuda::Api> {};

} // namespace suri
