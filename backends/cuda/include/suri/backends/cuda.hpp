#pragma once

#include <suri/backends/gpu/backend.hpp>

#ifdef __CUDACC__
#include <suri/backends/cuda/intrinsics.hpp>
#endif

// CUDA's and HIP's headers cannot be included in one file, and only this declaration is needed here.
struct CUstream_st; // NOLINT(readability-identifier-naming)

namespace suri {
namespace detail::cuda {

#ifdef __NVCC__
/// Returns whether nvcc refuses `T` as a template argument of a kernel, because it is the type of a lambda.
template <class T>
constexpr bool is_rejected_lambda() {
    if (__nv_is_extended_host_device_lambda_closure_type(T))
        return false;
    if (__nv_is_extended_device_lambda_closure_type(T))
        return true;
    std::string_view const name = __PRETTY_FUNCTION__;
    return name.find("T = lambda [") != name.npos;
}
#endif

/// Any kernel fits a block of 256 threads. Told of that size alone, ptxas would spill a few registers to fit more
/// blocks.
template <class Kernel>
concept NeedsBounds =
    HasLaunchBounds<Kernel> && (Kernel::launch_bounds.min_blocks > 0 || Kernel::launch_bounds.max_threads > 256);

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
        if constexpr (HasRestricted<Kernel> && HasLaunchBounds<Kernel>)
            return reinterpret_cast<void const*>(
                &gpu::restricted_entry<Kernel::launch_bounds.max_threads, Kernel::launch_bounds.min_blocks, Kernel,
                                       Args...>);
        else if constexpr (HasRestricted<Kernel>)
            return reinterpret_cast<void const*>(&gpu::restricted_entry<0, 0, Kernel, Args...>);
        else if constexpr (NeedsBounds<Kernel>)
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
struct AccCuda : detail::gpu::Backend<detail::cuda::Api> {
#ifdef __NVCC__
    template <class... Ts>
    static constexpr bool rejects = (detail::cuda::is_rejected_lambda<Ts>() || ...);
#endif
};

} // namespace suri
