#pragma once

#include <suri/core/concepts.hpp>
#include <suri/core/macros.hpp>

#include <cstdint>

namespace suri {

/// The type of sizes, positions and offsets.
using Index = std::int64_t;

/// `count / divisor` rounded up, for a count that is not negative and a positive divisor.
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

/// Stands for every size too large to represent. The saturating operations keep it, so one test ends a formula.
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
