// Kernels can call these functors. With some compilers, they cannot call those of <functional>.
#pragma once

#include <suri/core/integer.hpp>

namespace suri {
namespace detail {

/// Returns `other` if it is NaN, and otherwise `result`.
template <class T>
SURI_FN constexpr T or_nan(T result, [[maybe_unused]] T const& other) {
    if constexpr (has_nan<T>)
        return other != other ? other : result;
    else
        return result;
}

} // namespace detail

#define SURI_OPERATION(Name, Result, expression)                                                                       \
    struct Name {                                                                                                      \
        template <class T>                                                                                             \
        SURI_FN constexpr Result operator()(T const& a, T const& b) const {                                            \
            return static_cast<Result>(expression);                                                                    \
        }                                                                                                              \
    };

SURI_OPERATION(Plus, T, a + b)
SURI_OPERATION(Times, T, a* b)
// `Min` and `Max` give NaN if either operand is NaN. Otherwise they would not be associative.
SURI_OPERATION(Min, T, detail::or_nan(b < a ? b : a, b))
SURI_OPERATION(Max, T, detail::or_nan(a < b ? b : a, b))
SURI_OPERATION(Less, bool, a < b)
SURI_OPERATION(Greater, bool, b < a)
SURI_OPERATION(Equal, bool, a == b)
#undef SURI_OPERATION

namespace detail {

/// Puts NaNs last. With plain comparisons NaNs have no order at all, and a merge would lose elements.
template <class Before>
struct NanLast {
    template <class T>
    SURI_FN bool operator()(T a, T b) const {
        return Before{}(a, b) || (b != b && a == a); // NOLINT(misc-redundant-expression): these test for NaN
    }
};

/// Returns the order that sorts and searches of `K` use for `before`.
template <class K, class Before>
SURI_FN auto total_order(Before const& before) {
    if constexpr (has_nan<K> && (std::same_as<Before, Less> || std::same_as<Before, Greater>))
        return NanLast<Before>{};
    else
        return before;
}

} // namespace detail

/// The operation combines two values of `T` into one. It must be associative.
template <class Op, class T>
concept Combines = Bitwise<T> && std::is_invocable_r_v<T, Op const&, T const&, T const&>;

} // namespace suri
