#pragma once

#include <suri/core/concepts.hpp>
#include <suri/core/macros.hpp>

#include <cstdint>

namespace suri {

/// Sizes, positions and offsets have this type.
using Index = std::int64_t;

/// Returns `count / divisor`, rounded up. The count must not be negative, and the divisor must be positive.
template <Integer A, Integer B>
SURI_FN constexpr std::common_type_t<A, B> ceil_div(A count, B divisor) {
    using T = std::common_type_t<A, B>;
    auto const a = static_cast<T>(count);
    auto const b = static_cast<T>(divisor);
    // Rounds up without forming `count + divisor`, which overflows near the type's maximum.
    return static_cast<T>(a / b + static_cast<T>(a % b != 0));
}

namespace detail {

// std::min and std::max take references, which device code cannot bind to a constant.
template <class T>
SURI_FN constexpr T lesser(T a, std::type_identity_t<T> b) {
    return b < a ? b : a;
}

template <class T>
SURI_FN constexpr T greater(T a, std::type_identity_t<T> b) {
    return a < b ? b : a;
}

SURI_FN constexpr Index round_up(Index count, Index multiple) {
    return ceil_div(count, multiple) * multiple;
}

/// Stands for every size that is too large to represent. The saturating operations pass it on, so a formula needs only
/// one check, of its result.
inline constexpr Index overflow = INT64_MAX;

inline Index saturating_add(Index a, Index b) {
    return a > overflow - b ? overflow : a + b;
}

inline Index saturating_mul(Index a, Index b) {
    Index product = 0;
    return __builtin_mul_overflow(a, b, &product) ? overflow : product;
}

} // namespace detail
} // namespace suri
