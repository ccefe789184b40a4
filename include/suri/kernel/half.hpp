// These types store a floating-point number in 16 bits. They have no arithmetic of their own, but convert to `float`.
#pragma once

#include <suri/kernel/bits.hpp>

namespace suri {
namespace detail {

/// Returns the `float` next to `value` whose last bit is set, unless a `float` holds the value exactly. Rounding that
/// to fewer bits gives the same as rounding `value` itself.
SURI_FN float round_to_odd(double value) {
    auto const nearest = static_cast<float>(value);
    auto const wide = static_cast<double>(nearest);
    if (!(wide < value) && !(wide > value))
        return nearest;
    auto const bits = bit_cast<std::uint32_t>(nearest);
    return bit_cast<float>((bits - ((wide > value) == (value > 0) ? 1U : 0U)) | 1U);
}

/// Drops the last `count` bits, and rounds to the nearest result, or in a tie to the even one.
SURI_FN std::uint32_t shift_and_round(std::uint32_t bits, std::uint32_t count) {
    return (bits + (1U << (count - 1)) - 1 + (bits >> count & 1U)) >> count;
}

struct HalfFormat {
    SURI_FN static std::uint16_t encode(float value) {
#if defined(__CUDA_ARCH__)
        std::uint16_t bits = 0;
        asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
        return bits;
#elif SURI_DEVICE_PASS
        return bit_cast<std::uint16_t>(static_cast<_Float16>(value));
#else
        auto const bits = bit_cast<std::uint32_t>(value);
        std::uint32_t const size = bits & 0x7fffffffU;
        // The exponent's bias falls from 127 to 15. Below 2^-14, the significand moves right in place of the exponent.
        std::uint32_t const normal = lesser(shift_and_round(size - (112U << 23U), 13), 0x7c00U);
        std::uint32_t const subnormal =
            shift_and_round((size & 0x7fffffU) | 0x800000U, lesser(126U - lesser(size >> 23U, 112U), 25U));
        std::uint32_t const result = size > 0x7f800000U ? 0x7e00U : size >= 113U << 23U ? normal : subnormal;
        return static_cast<std::uint16_t>((bits >> 16U & 0x8000U) | result);
#endif
    }

    SURI_FN static float decode(std::uint16_t bits) {
#if defined(__CUDA_ARCH__)
        float value = 0;
        asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
        return value;
#elif SURI_DEVICE_PASS
        return static_cast<float>(bit_cast<_Float16>(bits));
#else
        std::uint32_t const size = bits & 0x7fffU;
        auto const subnormal = bit_cast<std::uint32_t>(static_cast<float>(static_cast<int>(size)) * 0x1p-24F);
        std::uint32_t const normal = (size << 13U) + ((size >= 0x7c00U ? 224U : 112U) << 23U);
        return bit_cast<float>((bits & 0x8000U) << 16U | (size < 0x400U ? subnormal : normal));
#endif
    }
};

struct BFloat16Format {
    SURI_FN static std::uint16_t encode(float value) {
        auto const bits = bit_cast<std::uint32_t>(value);
        return static_cast<std::uint16_t>((bits & 0x7fffffffU) > 0x7f800000U ? bits >> 16U | 0x40U
                                                                             : shift_and_round(bits, 16));
    }

    SURI_FN static float decode(std::uint16_t bits) { return bit_cast<float>(std::uint32_t{bits} << 16U); }
};

template <class Format>
class ShortFloat {
public:
    ShortFloat() = default;

    /// Rounds to the nearest value. An integer goes through `double`.
    template <Number T>
    SURI_FN ShortFloat(T value) {
        if constexpr (std::same_as<T, float>)
            bits_ = Format::encode(value);
        else
            bits_ = Format::encode(round_to_odd(static_cast<double>(value)));
    }

    template <class Other>
    SURI_FN explicit ShortFloat(ShortFloat<Other> other) : ShortFloat(static_cast<float>(other)) {}

    SURI_FN operator float() const { return Format::decode(bits_); }

    SURI_FN std::uint16_t bits() const { return bits_; }
    SURI_FN static ShortFloat from_bits(std::uint16_t bits) {
        ShortFloat made{};
        made.bits_ = bits;
        return made;
    }

    SURI_FN ShortFloat& operator+=(float other) { return *this = *this + other; }
    SURI_FN ShortFloat& operator-=(float other) { return *this = *this - other; }
    SURI_FN ShortFloat& operator*=(float other) { return *this = *this * other; }
    SURI_FN ShortFloat& operator/=(float other) { return *this = *this / other; }

private:
    std::uint16_t bits_;
};

template <class Format>
inline constexpr bool has_nan<ShortFloat<Format>> = true;

} // namespace detail

/// This is IEEE 754's binary16, with the bits of CUDA's `__half`. It has 11 significant bits, and reaches 65504.
using Half = detail::ShortFloat<detail::HalfFormat>;

/// This has the bits of CUDA's `__nv_bfloat16`. It has 8 significant bits, and the range of a `float`.
using BFloat16 = detail::ShortFloat<detail::BFloat16Format>;

} // namespace suri
