// CUDA and HIP spell this device code in the same way.
#pragma once

#include <suri/kernel/constant.hpp>
#include <suri/runtime/packed_argument.hpp>

#if SURI_GPU_COMPILER
namespace suri::detail::gpu {

template <class Kernel, class... Args>
__global__ void entry(Kernel kernel, Args... args) {
    std::as_const(kernel)(std::as_const(args)...);
}

/// `Occupancy` counts blocks under CUDA, and wavefronts under HIP.
template <int Threads, int Occupancy, class Kernel, class... Args>
__global__ void __launch_bounds__(Threads, Occupancy) bounded_entry(Kernel kernel, Args... args) {
    std::as_const(kernel)(std::as_const(args)...);
}

/// nvcc ignores `__restrict__` on the parameters of a device function, so the entry itself takes the pointers of an
/// `Unpacking` kernel. Bounds of 0 limit nothing.
template <int Threads, int Blocks, class Kernel, class A, class... Args>
__global__ void __launch_bounds__(Threads, Blocks)
    restricted_entry(Kernel kernel, A acc, Args... args, typename VoidFor<Args>::type* __restrict__... pointers) {
    kernel.call(acc, args..., pointers...);
}

/// Each vendor's `Intrinsics` derives from this.
struct CommonIntrinsics {
    using Atomic = backend::Atomic;
    using Shuffle = backend::Shuffle;

    template <class T, class Tag>
    __device__ __forceinline__ static T& shared() {
        __shared__ backend::Storage<T> variable;
        return variable.value();
    }

    template <class Name>
    __device__ __forceinline__ static typename Name::Type const& constant() {
        return constant_variable<typename Name::Type, Name>.value();
    }

    __device__ __forceinline__ static void sync_block(Where) { __syncthreads(); }

    template <Scope S>
    __device__ __forceinline__ static void fence() {
        S == Scope::block ? __threadfence_block() : S == Scope::device ? __threadfence() : __threadfence_system();
    }
};

} // namespace suri::detail::gpu
#endif
