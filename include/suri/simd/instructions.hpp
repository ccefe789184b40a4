// The SIMD operations on one register, such as masked loads and fused multiply-adds. They use the compilers' builtins
// and not <immintrin.h>, which takes longer to parse than all of Suri. Each function ends in a lane-by-lane form for
// any other target.
#pragma once

#include <suri/simd/register.hpp>

#if !SURI_DEVICE_PASS && defined(__SSE2__)
#define SURI_X86 1
#else
#define SURI_X86 0
#endif

namespace suri::detail {

#if SURI_DEVICE_PASS || defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__FP_FAST_FMA)
inline constexpr bool has_fma = true;
#else
inline constexpr bool has_fma = false;
#endif

template <class T, int W>
struct Instructions {
    using Lanes = Register<T, W>;

    template <class U, int Bytes>
    static constexpr bool is = std::same_as<T, U> && in_vector_register<T, W> && sizeof(Lanes) == Bytes;

    SURI_FN static Lanes broadcast(T value) {
        if constexpr (in_vector_register<T, W>) {
            return value - Lanes{}; // Adding zero would lose the sign of -0.0.
        } else {
            Lanes result{};
            for (int lane = 0; lane < W; ++lane)
                result[lane] = value;
            return result;
        }
    }

    SURI_FN static Lanes blend(Register<MaskLane<T>, W> mask, Lanes yes, Lanes no) {
        if constexpr (in_vector_register<T, W>) {
            return mask < 0 ? yes : no;
        } else {
            for (int lane = 0; lane < W; ++lane)
                no[lane] = mask[lane] < 0 ? yes[lane] : no[lane];
            return no;
        }
    }

    SURI_FN static Lanes load(T const* from) {
        Lanes result{};
        if constexpr (in_vector_register<T, W>)
            result = *reinterpret_cast<typename RegisterOf<T, W>::Unaligned const*>(from);
        else
            for (int lane = 0; lane < W; ++lane)
                result[lane] = from[lane];
        return result;
    }

    SURI_FN static void store(T* to, Lanes value) {
        if constexpr (in_vector_register<T, W>)
            *reinterpret_cast<typename RegisterOf<T, W>::Unaligned*>(to) = value;
        else
            for (int lane = 0; lane < W; ++lane)
                to[lane] = value[lane];
    }

    SURI_FN static Lanes load_first(T const* from, int count) {
        Lanes result = broadcast(from[0]);
#if SURI_X86 && defined(__AVX512F__)
        if constexpr (is<double, 64>)
            return __builtin_ia32_loadupd512_mask(from, result, static_cast<unsigned char>(lane_bits(0, count)));
        if constexpr (is<float, 64>)
            return __builtin_ia32_loadups512_mask(from, result, static_cast<unsigned short>(lane_bits(0, count)));
#endif
#if SURI_X86 && defined(__AVX2__)
        if constexpr (is<double, 32>) {
            auto const mask = lane_mask<long long>(count);
            return mask ? __builtin_ia32_maskloadpd256(reinterpret_cast<Lanes const*>(from), mask) : result;
        }
        if constexpr (is<float, 32>) {
            auto const mask = lane_mask<int>(count);
            return mask ? __builtin_ia32_maskloadps256(reinterpret_cast<Lanes const*>(from), mask) : result;
        }
#endif
        for (int lane = 1; lane < W; ++lane)
            result[lane] = from[lane < count ? lane : 0];
        return result;
    }

    SURI_FN static void store_between(T* to, Lanes value, int first, int last) {
#if SURI_X86 && defined(__AVX512F__)
        if constexpr (is<double, 64>)
            return __builtin_ia32_storeupd512_mask(to, value, static_cast<unsigned char>(lane_bits(first, last)));
        if constexpr (is<float, 64>)
            return __builtin_ia32_storeups512_mask(to, value, static_cast<unsigned short>(lane_bits(first, last)));
#endif
        // AVX2 has masked stores too, but on AMD processors they are slower than this loop.
        for (int lane = 0; lane < W; ++lane)
            if (lane >= first && lane < last)
                to[lane] = value[lane];
    }

    SURI_FN static void stream(T* to, Lanes value) {
#if SURI_X86
        if constexpr (in_vector_register<T, W> && sizeof(Lanes) >= 16) {
#ifdef __AVX__
            asm("vmovntps %1, %0" : "=m"(*reinterpret_cast<Lanes*>(to)) : "v"(value));
#else
            asm("movntps %1, %0" : "=m"(*reinterpret_cast<Lanes*>(to)) : "x"(value));
#endif
            return;
        }
#endif
        store(to, value);
    }

    /// Says whether `a < b` in all lanes.
    SURI_FN static bool all_less(Lanes a, Lanes b) { return all_less_and_equal<false>(a, b, a, a); }

    /// Says whether `a < b` and `c == d` in all lanes. A compiler would test the lanes one by one.
    template <bool WithEqual = true>
    SURI_FN static bool all_less_and_equal(Lanes a, Lanes b, Lanes c, Lanes d) {
#if SURI_X86 && defined(__AVX512F__)
        if constexpr (is<double, 64>) {
            constexpr int is_less = 0x11;
            constexpr int is_equal = 0;
            auto const less = __builtin_ia32_cmppd512_mask(a, b, is_less, all_lanes<unsigned char>, current_rounding);
            return (WithEqual ? __builtin_ia32_cmppd512_mask(c, d, is_equal, less, current_rounding) : less) == 0xff;
        }
#endif
        auto const holds = WithEqual ? (a < b) & (c == d) : a < b;
#if SURI_X86 && defined(__AVX2__)
        if constexpr (is<double, 32>)
            return __builtin_ia32_movmskpd256(reinterpret_cast<Lanes>(holds)) == 0xf;
#endif
#if SURI_X86
        if constexpr (is<double, 16>)
            return __builtin_ia32_movmskpd(reinterpret_cast<Lanes>(holds)) == 0x3;
#endif
        auto in_all = holds[0];
        for (int lane = 1; lane < W; ++lane)
            in_all &= holds[lane];
        return in_all != 0;
    }

    SURI_FN static Lanes mul_add(Lanes a, Lanes b, Lanes c) {
        if constexpr (!has_fma || !Real<T>) {
            return a * b + c;
        } else {
#if defined(__clang__) && __clang_major__ >= 17 && !defined(__NVCC__)
            if constexpr (in_vector_register<T, W>)
                return __builtin_elementwise_fma(a, b, c);
#elif SURI_X86 && defined(__FMA__)
#ifdef __AVX512F__
            if constexpr (is<double, 64>)
                return __builtin_ia32_vfmaddpd512_mask(a, b, c, all_lanes<unsigned char>, current_rounding);
            if constexpr (is<float, 64>)
                return __builtin_ia32_vfmaddps512_mask(a, b, c, all_lanes<Mask16>, current_rounding);
#endif
            if constexpr (is<double, 32>)
                return __builtin_ia32_vfmaddpd256(a, b, c);
            if constexpr (is<float, 32>)
                return __builtin_ia32_vfmaddps256(a, b, c);
#elif !SURI_GPU_COMPILER && defined(__aarch64__) && !defined(__clang__)
            if constexpr (is<double, 16>)
                return __builtin_aarch64_fmav2df(a, b, c);
            if constexpr (is<float, 16>)
                return __builtin_aarch64_fmav4sf(a, b, c);
#endif
            for (int lane = 0; lane < W; ++lane)
                if constexpr (std::same_as<T, float>)
                    c[lane] = __builtin_fmaf(a[lane], b[lane], c[lane]);
                else
                    c[lane] = __builtin_fma(a[lane], b[lane], c[lane]);
            return c;
        }
    }

    /// Returns a product that the compiler cannot fuse with a later sum.
    SURI_FN static Lanes rounded_product(Lanes a, Lanes b) {
#if defined(__CUDA_ARCH__)
        for (int lane = 0; lane < W; ++lane)
            if constexpr (std::same_as<T, float>)
                a[lane] = __fmul_rn(a[lane], b[lane]);
            else
                a[lane] = __dmul_rn(a[lane], b[lane]);
        return a;
#elif defined(__clang__)
#pragma clang fp contract(off)
        if constexpr (in_vector_register<T, W>)
            return a * b;
        for (int lane = 0; lane < W; ++lane)
            a[lane] = a[lane] * b[lane];
        return a;
#else
        // Adding -0.0 changes nothing. Unlike an empty asm, this form can still be hoisted out of loops and shared.
        return has_fma ? mul_add(a, b, broadcast(T(-0.0))) : a * b;
#endif
    }

    /// Returns the lanes, but keeps a CPU's compiler from seeing how they were computed.
    SURI_FN static Lanes opaque(Lanes a) {
#if SURI_X86 && defined(__AVX512F__)
        asm("" : "+v"(a));
#elif SURI_X86
        asm("" : "+x"(a));
#elif !SURI_DEVICE_PASS && defined(__aarch64__)
        asm("" : "+w"(a));
#elif !SURI_DEVICE_PASS
        asm("" : "+m"(a));
#endif
        return a;
    }

    /// Returns the product of `rounded_product`, in a way that needs no register for a constant. g++ will not hoist it
    /// or share it, so it suits code in which that has been done already.
    SURI_FN static Lanes opaque_product(Lanes a, Lanes b) {
#if SURI_X86 && defined(__FMA__) && !defined(__clang__) && !SURI_GPU_COMPILER
        if constexpr (in_vector_register<T, W>)
            return opaque(a * b);
#endif
        return rounded_product(a, b);
    }

    SURI_FN static Lanes sqrt(Lanes a) {
        // The scalar builtin may set errno, so the compiler could not hoist it out of a loop.
        if constexpr (W == 1 && !SURI_DEVICE_PASS)
            return Lanes{{Narrowest::sqrt(Narrowest::broadcast(a[0]))[0]}};
#if defined(__clang__) && __clang_major__ >= 18 && !defined(__NVCC__)
        if constexpr (in_vector_register<T, W>)
            return __builtin_elementwise_sqrt(a);
#elif SURI_X86
#if defined(__AVX512F__) && !defined(__clang__)
        if constexpr (is<double, 64>)
            return __builtin_ia32_sqrtpd512_mask(a, a, all_lanes<unsigned char>, current_rounding);
        if constexpr (is<float, 64>)
            return __builtin_ia32_sqrtps512_mask(a, a, all_lanes<Mask16>, current_rounding);
#endif
#ifdef __AVX2__
        if constexpr (is<double, 32>)
            return __builtin_ia32_sqrtpd256(a);
        if constexpr (is<float, 32>)
            return __builtin_ia32_sqrtps256(a);
#endif
        if constexpr (is<double, 16>)
            return __builtin_ia32_sqrtpd(a);
        if constexpr (is<float, 16>)
            return __builtin_ia32_sqrtps(a);
#elif !SURI_GPU_COMPILER && defined(__aarch64__) && !defined(__clang__)
        if constexpr (is<double, 16>)
            return __builtin_aarch64_sqrtv2df(a);
        if constexpr (is<float, 16>)
            return __builtin_aarch64_sqrtv4sf(a);
#endif
        for (int lane = 0; lane < W; ++lane)
            a[lane] = root(a[lane]);
        return a;
    }

private:
    using Narrowest = Instructions<T, 16 / sizeof(T)>;

#if SURI_DEVICE_PASS // Under HIP 5, the builtins are bare instructions that do not round correctly.
    SURI_FN static float root(float a) { return ::sqrtf(a); }
    SURI_FN static double root(double a) { return ::sqrt(a); }
#else
    SURI_FN static float root(float a) { return __builtin_sqrtf(a); }
    SURI_FN static double root(double a) { return __builtin_sqrt(a); }
#endif

#ifdef __clang__
    using Mask16 = unsigned short;
#else
    using Mask16 = short;
#endif
    template <class Bits>
    static constexpr Bits all_lanes = static_cast<Bits>(-1);
    static constexpr int current_rounding = 4;

    SURI_FN static unsigned lane_bits(int first, int last) { return ((1U << last) - 1) & ~((1U << first) - 1); }

    template <class Lane>
    SURI_FN static Register<Lane, W> lane_mask(int count) {
        Register<Lane, W> numbers{};
        for (int lane = 0; lane < W; ++lane)
            numbers[lane] = lane;
        return (numbers - count) >> (8 * sizeof(Lane) - 1);
    }
};

#if !SURI_GPU_COMPILER
/// Converts to a full mask. The types of the builtins' masks differ from builtin to builtin, and from release to
/// release.
struct EveryLane {
    template <Integer Bits>
    constexpr operator Bits() const {
        return static_cast<Bits>(-1);
    }
};

/// Converts each lane as `static_cast` does. g++ 12 would widen bytes lane by lane, and other types in two halves.
template <class To, class From, int W>
SURI_FN Register<To, W> convert(Register<From, W> from) {
#if SURI_X86 && defined(__AVX2__) && !defined(__clang__)
    using Bytes = Register<char, 16>;
    constexpr bool from_bytes = std::same_as<From, std::uint8_t> && std::same_as<To, int>;
    constexpr bool from_ints = std::same_as<From, int> && std::same_as<To, double>;
    constexpr bool from_floats = std::same_as<From, float> && std::same_as<To, double>;
    if constexpr (from_bytes && W == 4)
        return __builtin_ia32_pmovzxbd128(reinterpret_cast<Bytes>(Register<int, 4>{__builtin_bit_cast(int, from)}));
    if constexpr (from_bytes && W == 8)
        return __builtin_ia32_pmovzxbd256(reinterpret_cast<Bytes>(Register<long, 2>{__builtin_bit_cast(long, from)}));
    if constexpr (from_ints && W == 4)
        return __builtin_ia32_cvtdq2pd256(from);
    if constexpr (from_floats && W == 4)
        return __builtin_ia32_cvtps2pd256(from);
#ifdef __AVX512F__
    if constexpr (from_bytes && W == 16)
        return __builtin_ia32_pmovzxbd512_mask(reinterpret_cast<Bytes>(from), Register<To, W>{}, EveryLane{});
    if constexpr (from_ints && W == 8)
        return __builtin_ia32_cvtdq2pd512_mask(from, Register<To, W>{}, EveryLane{});
    if constexpr (from_floats && W == 8)
        return __builtin_ia32_cvtps2pd512_mask(from, Register<To, W>{}, EveryLane{}, 4);
#endif
#endif
    return __builtin_convertvector(from, Register<To, W>);
}
#endif

/// Starts to load the cache line that lies `bytes_ahead` of `address`. That memory need not exist.
SURI_FN void prefetch([[maybe_unused]] void const* address, [[maybe_unused]] std::int64_t bytes_ahead) {
#if defined(__CUDA_ARCH__)
    asm volatile("prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global(address) + bytes_ahead));
#elif !SURI_DEVICE_PASS
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer must not be moved out of its array
    __builtin_prefetch(reinterpret_cast<void const*>(reinterpret_cast<std::intptr_t>(address) + bytes_ahead));
#endif
}

/// Orders earlier streaming stores before all later stores.
SURI_FN void finish_streaming() {
#if SURI_X86
    asm volatile("sfence" ::: "memory");
#endif
}

} // namespace suri::detail

#undef SURI_X86
