// The storage for a pack's lanes, which is either the compiler's vector type or an array with the same operators.
#pragma once

#include <suri/core/concepts.hpp>
#include <suri/core/macros.hpp>

#include <cstddef>
#include <cstdint>

namespace suri {
namespace detail {

#if defined(__AVX512F__) && defined(__FMA__)
inline constexpr int register_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int register_bytes = 32;
#else
inline constexpr int register_bytes = 16; // SSE2 and NEON have this size.
#endif

} // namespace detail

/// This many numbers of type `T` fit into one vector register of the CPU that this file is compiled for.
template <Number T>
inline constexpr int native_width = detail::register_bytes / static_cast<int>(sizeof(T));

namespace detail {

/// A comparison sets all bits of an integer that is as wide as its operands.
template <class T>
using MaskLane = std::conditional_t<
    sizeof(T) == 8, std::int64_t,
    std::conditional_t<sizeof(T) == 4, std::int32_t, std::conditional_t<sizeof(T) == 2, std::int16_t, std::int8_t>>>;

/// Holds lanes that no vector register can: a single lane, more lanes than the CPU has, or any lanes in device code.
template <class T, int W>
struct LaneArray {
    T lanes[static_cast<std::size_t>(W)];

    SURI_FN constexpr T& operator[](int lane) { return lanes[lane]; }
    SURI_FN constexpr T operator[](int lane) const { return lanes[lane]; }

#define SURI_LANEWISE(op, Lane, sign)                                                                                  \
    SURI_FN constexpr LaneArray<Lane, W> operator op(LaneArray const& other) const {                                   \
        LaneArray<Lane, W> result{};                                                                                   \
        for (int lane = 0; lane < W; ++lane)                                                                           \
            result[lane] = static_cast<Lane>(sign(lanes[lane] op other[lane]));                                        \
        return result;                                                                                                 \
    }
    SURI_LANEWISE(+, T, +)
    SURI_LANEWISE(-, T, +)
    SURI_LANEWISE(*, T, +)
    SURI_LANEWISE(/, T, +)
    SURI_LANEWISE(&, T, +)
    SURI_LANEWISE(|, T, +)
    SURI_LANEWISE(<, MaskLane<T>, -)
    SURI_LANEWISE(<=, MaskLane<T>, -)
    SURI_LANEWISE(==, MaskLane<T>, -)
    SURI_LANEWISE(!=, MaskLane<T>, -)
#undef SURI_LANEWISE

    SURI_FN constexpr LaneArray operator-() const {
        LaneArray result{};
        for (int lane = 0; lane < W; ++lane)
            result[lane] = static_cast<T>(-lanes[lane]);
        return result;
    }
};

template <class T, int W>
inline constexpr bool in_vector_register = !SURI_DEVICE_PASS && W > 1 && W <= native_width<T>;

template <class T, int W, bool = in_vector_register<T, W>>
struct RegisterOf {
    using Type = LaneArray<T, W>;
};

template <class T, int W>
struct RegisterOf<T, W, true> {
    // NOLINTBEGIN(modernize-use-using): g++ drops attributes from a dependent alias
    typedef T Type __attribute__((vector_size(sizeof(T) * static_cast<std::size_t>(W))));
    /// Loads and stores go through this type. After a `memcpy`, g++ would not let an instruction take its operand from
    /// memory.
    typedef Type Unaligned __attribute__((aligned(sizeof(T)), may_alias));
    // NOLINTEND(modernize-use-using)
};

template <class T, int W>
using Register = typename RegisterOf<T, W>::Type;

} // namespace detail
} // namespace suri
