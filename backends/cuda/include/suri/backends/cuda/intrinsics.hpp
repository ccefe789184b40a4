#pragma once

#include <suri/backends/gpu/device_code.hpp>
#include <suri/kernel/bits.hpp>

#ifdef __CUDACC__
#include <cstdio>

// With NDEBUG, <cassert> does not declare this function.
extern "C" __host__ __device__ void __assert_fail(char const*, char const*, unsigned, char const*) noexcept;

#define SURI_INTRINSIC __device__ __forceinline__ static

// Before sm_60 every atomic has the device's scope, and none adds doubles. nvcc 12 compiles for sm_52 by default.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#define SURI_SINCE_SM_60 false
#define SURI_SCOPED(name, ...) name(__VA_ARGS__)
#else
#define SURI_SINCE_SM_60 true
/// Calls the form of an atomic function for the scope `S`.
#define SURI_SCOPED(name, ...)                                                                                         \
    (S == Scope::block    ? name##_block(__VA_ARGS__)                                                                  \
     : S == Scope::device ? name(__VA_ARGS__)                                                                          \
                          : name##_system(__VA_ARGS__))
#endif

namespace suri::detail::cuda {

struct Intrinsics : gpu::CommonIntrinsics {
    SURI_INTRINSIC Vec<3, unsigned> block_id() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
    SURI_INTRINSIC Vec<3, unsigned> thread_id() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
    SURI_INTRINSIC Vec<3, unsigned> grid_size() { return {gridDim.x, gridDim.y, gridDim.z}; }
    SURI_INTRINSIC Vec<3, unsigned> block_size() { return {blockDim.x, blockDim.y, blockDim.z}; }

    SURI_INTRINSIC std::byte* dynamic_shared_data() {
        extern __shared__ __align__(dynamic_shared_alignment) std::byte suri_dynamic_shared[];
        return suri_dynamic_shared;
    }

    SURI_INTRINSIC int sync_block_count(bool predicate, Where) { return __syncthreads_count(predicate); }

    template <Atomic Op, Scope S, class T>
    static constexpr bool has_atomic =
        (Op == Atomic::add && (SURI_SINCE_SM_60 || !std::same_as<T, double>)) || Op == Atomic::exchange ||
        (Op == Atomic::increment || Op == Atomic::decrement ? std::same_as<T, unsigned> : Integer<T>);

    template <Atomic Op, Scope S, class T>
    SURI_INTRINSIC T atomic(T* address, T value) {
        check_scope<S>();
        // CUDA's functions take `long long` and not `long`, and only the minimum and maximum have signed forms.
        constexpr bool ordered = Op == Atomic::min || Op == Atomic::max;
        using Number = std::conditional_t<ordered && std::is_signed_v<T>, std::make_signed_t<Word<T>>, Word<T>>;
        using U = std::conditional_t<Op == Atomic::add && Real<T>, T, Number>;
        auto* const at = reinterpret_cast<U*>(address);
        auto const operand = bit_cast<U>(value);
        if constexpr (Op == Atomic::add)
            return bit_cast<T>(SURI_SCOPED(atomicAdd, at, operand));
        else if constexpr (Op == Atomic::min)
            return bit_cast<T>(SURI_SCOPED(atomicMin, at, operand));
        else if constexpr (Op == Atomic::max)
            return bit_cast<T>(SURI_SCOPED(atomicMax, at, operand));
        else if constexpr (Op == Atomic::bit_and)
            return bit_cast<T>(SURI_SCOPED(atomicAnd, at, operand));
        else if constexpr (Op == Atomic::bit_or)
            return bit_cast<T>(SURI_SCOPED(atomicOr, at, operand));
        else if constexpr (Op == Atomic::bit_xor)
            return bit_cast<T>(SURI_SCOPED(atomicXor, at, operand));
        else if constexpr (Op == Atomic::increment)
            return SURI_SCOPED(atomicInc, at, operand);
        else if constexpr (Op == Atomic::decrement)
            return SURI_SCOPED(atomicDec, at, operand);
        else
            return bit_cast<T>(SURI_SCOPED(atomicExch, at, operand));
    }

    /// PTX defines a volatile load as a relaxed one of the system's scope.
    template <Scope S, class T>
    SURI_INTRINSIC T atomic_load(T const* address) {
        return *static_cast<T const volatile*>(address);
    }

    template <Scope S, class T>
    SURI_INTRINSIC void atomic_store(T* address, T value) {
        *static_cast<T volatile*>(address) = value;
    }

#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 700
    /// `__threadfence` would also be sequentially consistent, which costs more.
    template <Scope S>
    SURI_INTRINSIC void ordering_fence() {
        if constexpr (S == Scope::block)
            asm volatile("fence.acq_rel.cta;" ::: "memory");
        else if constexpr (S == Scope::device)
            asm volatile("fence.acq_rel.gpu;" ::: "memory");
        else
            asm volatile("fence.acq_rel.sys;" ::: "memory");
    }

    template <class W>
    SURI_INTRINSIC LaneMask match_any(W word, LaneMask mask, Where) {
        return __match_any_sync(static_cast<unsigned>(mask), word);
    }
#endif

    template <Scope S, class T>
    SURI_INTRINSIC T compare_swap(T* address, T expected, T desired) {
        check_scope<S>();
        return bit_cast<T>(SURI_SCOPED(atomicCAS, reinterpret_cast<Word<T>*>(address), bit_cast<Word<T>>(expected),
                                       bit_cast<Word<T>>(desired)));
    }

    static constexpr int min_warp_size = 32;
    static constexpr int max_warp_size = 32;
    SURI_INTRINSIC int warp_size() { return 32; }
    SURI_INTRINSIC LaneMask active_mask(Where) { return __activemask(); }
    SURI_INTRINSIC void sync_warp(LaneMask mask, Where) { __syncwarp(static_cast<unsigned>(mask)); }

    SURI_INTRINSIC LaneMask ballot(bool predicate, LaneMask mask, Where) {
        return __ballot_sync(static_cast<unsigned>(mask), predicate);
    }

    template <Shuffle Kind, class W>
    SURI_INTRINSIC W shuffle(W word, int operand, int width, LaneMask mask, Where) {
        auto const lanes = static_cast<unsigned>(mask);
        if constexpr (Kind == Shuffle::lane)
            return __shfl_sync(lanes, word, operand, width);
        else if constexpr (Kind == Shuffle::up)
            return __shfl_up_sync(lanes, word, static_cast<unsigned>(operand), width);
        else if constexpr (Kind == Shuffle::down)
            return __shfl_down_sync(lanes, word, static_cast<unsigned>(operand), width);
        else
            return __shfl_xor_sync(lanes, word, operand, width);
    }

    /// CUDA's runtime adds the block and the thread to the message.
    SURI_INTRINSIC void fail(char const* condition, Where where) {
        __assert_fail(condition, where.file, static_cast<unsigned>(where.line), "kernel");
    }

private:
    template <Scope S>
    SURI_INTRINSIC void check_scope() {
        static_assert(SURI_SINCE_SM_60 || S != Scope::system,
                      "atomics of the system's scope need sm_60 or later; set CMAKE_CUDA_ARCHITECTURES, or -arch");
    }

    template <class T>
    using Word = std::conditional_t<sizeof(T) == 4, unsigned, unsigned long long>;
};

} // namespace suri::detail::cuda

#undef SURI_SCOPED
#undef SURI_SINCE_SM_60
#undef SURI_INTRINSIC
#endif
