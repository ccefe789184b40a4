#pragma once

#include <suri/core/integer.hpp>

namespace suri {
namespace detail {

template <class T>
using BitsOf = std::conditional_t<sizeof(T) <= 4, std::uint32_t, std::uint64_t>;

template <class To, class From>
SURI_FN To bit_cast(From from) {
    static_assert(sizeof(To) == sizeof(From));
    To to;
    __builtin_memcpy(&to, &from, sizeof to);
    return to;
}

template <class T>
SURI_FN bool same_bits(T a, T b) {
    return bit_cast<BitsOf<T>>(a) == bit_cast<BitsOf<T>>(b);
}

} // namespace detail

/// Returns the number of set bits.
template <std::unsigned_integral T>
SURI_FN int popcount(T bits) {
#ifdef __CUDA_ARCH__
    return sizeof bits > 4 ? __popcll(bits) : __popc(static_cast<unsigned>(bits));
#else
    return __builtin_popcountll(bits);
#endif
}

/// Returns the number of zeros above the highest set bit, or the type's width if no bit is set.
template <std::unsigned_integral T>
SURI_FN int countl_zero(T bits) {
    constexpr int missing = 64 - 8 * int{sizeof bits};
#ifdef __CUDA_ARCH__
    return sizeof bits == 4 ? __clz(static_cast<int>(bits)) : __clzll(static_cast<long long>(bits)) - missing;
#else
    return (bits == 0 ? 64 : __builtin_clzll(bits)) - missing;
#endif
}

/// Returns the number of zeros below the lowest set bit, or the type's width if no bit is set.
template <std::unsigned_integral T>
SURI_FN int countr_zero(T bits) {
#ifdef __CUDA_ARCH__
    return popcount(static_cast<T>(~bits & (bits - 1)));
#else
    return bits == 0 ? 8 * int{sizeof bits} : __builtin_ctzll(bits);
#endif
}

} // namespace suri
