#pragma once

#include <suri/backends/gpu/device_code.hpp>
#include <suri/kernel/bits.hpp>

#ifdef __HIP__
#include <hip/hip_runtime.h>

#define SURI_INTRINSIC __device__ __forceinline__ static

namespace suri::detail::hip {

/// The lanes of a wavefront run in lockstep, so a mask only selects among the results.
struct Intrinsics : gpu::CommonIntrinsics {
    SURI_INTRINSIC Vec<3, unsigned> block_id() { return counts(blockIdx.x, blockIdx.y, blockIdx.z); }
    SURI_INTRINSIC Vec<3, unsigned> thread_id() { return counts(threadIdx.x, threadIdx.y, threadIdx.z); }
    SURI_INTRINSIC Vec<3, unsigned> grid_size() { return counts(gridDim.x, gridDim.y, gridDim.z); }
    SURI_INTRINSIC Vec<3, unsigned> block_size() { return counts(blockDim.x, blockDim.y, blockDim.z); }

    SURI_INTRINSIC std::byte* dynamic_shared_data() {
        extern __shared__ __attribute__((aligned(dynamic_shared_alignment))) std::byte suri_dynamic_shared[];
        return suri_dynamic_shared;
    }

    /// If the block is a single wavefront, HIP's `__syncthreads_count` need not act as a barrier with a fence. So a
    /// real barrier comes first.
    SURI_INTRINSIC int sync_block_count(bool predicate, Where) {
        __syncthreads();
        return __syncthreads_count(predicate);
    }

    /// PCIe carries only integer sums, exchanges and compare-and-swap. The hardware would silently run any other atomic
    /// at the device's scope. Its floating-point sum is wrong on coherent memory, so the compiler takes that
    /// instruction only where it is safe, as in shared memory, and elsewhere loops on compare-and-swap.
    template <Atomic Op, Scope S, class T>
    static constexpr bool has_atomic =
        Op == Atomic::add ? Integer<T> || Real<T>
                          : Integer<T> && (Op == Atomic::exchange ||
                                           (S != Scope::system && Op != Atomic::increment && Op != Atomic::decrement));

    template <Atomic Op, Scope S, class T>
    SURI_INTRINSIC T atomic(T* address, T value) {
        if constexpr (Op == Atomic::add)
            return __hip_atomic_fetch_add(address, value, __ATOMIC_RELAXED, scope<S>);
        else if constexpr (Op == Atomic::min)
            return __hip_atomic_fetch_min(address, value, __ATOMIC_RELAXED, scope<S>);
        else if constexpr (Op == Atomic::max)
            return __hip_atomic_fetch_max(address, value, __ATOMIC_RELAXED, scope<S>);
        else if constexpr (Op == Atomic::bit_and)
            return __hip_atomic_fetch_and(address, value, __ATOMIC_RELAXED, scope<S>);
        else if constexpr (Op == Atomic::bit_or)
            return __hip_atomic_fetch_or(address, value, __ATOMIC_RELAXED, scope<S>);
        else if constexpr (Op == Atomic::bit_xor)
            return __hip_atomic_fetch_xor(address, value, __ATOMIC_RELAXED, scope<S>);
        else
            return __hip_atomic_exchange(address, value, __ATOMIC_RELAXED, scope<S>);
    }

    template <Scope S, class T>
    SURI_INTRINSIC T atomic_load(T const* address) {
        return bit_cast<T>(__hip_atomic_load(reinterpret_cast<BitsOf<T> const*>(address), __ATOMIC_RELAXED, scope<S>));
    }

    template <Scope S, class T>
    SURI_INTRINSIC void atomic_store(T* address, T value) {
        __hip_atomic_store(reinterpret_cast<BitsOf<T>*>(address), bit_cast<BitsOf<T>>(value), __ATOMIC_RELAXED,
                           scope<S>);
    }

    template <Scope S, class T>
    SURI_INTRINSIC T compare_swap(T* address, T expected, T desired) {
        auto found = bit_cast<BitsOf<T>>(expected);
        __hip_atomic_compare_exchange_strong(reinterpret_cast<BitsOf<T>*>(address), &found,
                                             bit_cast<BitsOf<T>>(desired), __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                             scope<S>);
        return bit_cast<T>(found);
    }

    // Later releases of clang no longer tell the size at compile time. `with_warp_size` then compiles both cases, and
    // the optimiser removes one.
#if __clang_major__ < 19
    static constexpr int min_warp_size = __AMDGCN_WAVEFRONT_SIZE;
    static constexpr int max_warp_size = __AMDGCN_WAVEFRONT_SIZE;
#endif
    SURI_INTRINSIC int warp_size() { return warpSize; }
    SURI_INTRINSIC LaneMask active_mask(Where) { return __ballot(1); }

    SURI_INTRINSIC void sync_warp(LaneMask, Where) {
        __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
        __builtin_amdgcn_wave_barrier();
        __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
    }

    SURI_INTRINSIC LaneMask ballot(bool predicate, LaneMask mask, Where) { return __ballot(predicate) & mask; }

    template <Shuffle Kind, class W>
    SURI_INTRINSIC W shuffle(W word, int operand, int width, LaneMask, Where) {
        if constexpr (Kind == Shuffle::lane)
            // HIP 5.2 does not take the source lane modulo the width.
            return __shfl(word, operand & (width - 1), width);
        else if constexpr (Kind == Shuffle::up)
            return __shfl_up(word, static_cast<unsigned>(operand), width);
        else if constexpr (Kind == Shuffle::down)
            return __shfl_down(word, static_cast<unsigned>(operand), width);
        else
            return __shfl_xor(word, operand, width);
    }

    SURI_INTRINSIC void fail(char const* condition, Where where) {
        auto const block = block_id();
        auto const thread = thread_id();
        printf("block {%u, %u, %u}, thread {%u, %u, %u}: the assertion `%s` failed at %s:%d\n", block[0], block[1],
               block[2], thread[0], thread[1], thread[2], condition, where.file, where.line);
        __builtin_trap();
    }

private:
    template <Scope S>
    static constexpr int scope = S == Scope::block    ? __HIP_MEMORY_SCOPE_WORKGROUP
                                 : S == Scope::device ? __HIP_MEMORY_SCOPE_AGENT
                                                      : __HIP_MEMORY_SCOPE_SYSTEM;

    SURI_INTRINSIC Vec<3, unsigned> counts(unsigned x, unsigned y, unsigned z) { return {x, y, z}; }
};

} // namespace suri::detail::hip

#undef SURI_INTRINSIC
#endif
