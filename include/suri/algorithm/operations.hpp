// Functors that kernels can call, unlike those of <functional> on some compilers.
#pragma once

#include <suri/core/integer.hpp>

namespace suri {

#define SURI_OPERATION(Name, Result, expression)                                                                       \
    struct Name {                                                                                                      \
        template <class T>                                                                                             \
        SURI_FN constexpr Result operator()(T const& a, T const& b) const {                                            \
            return static_cast<Result>(expression);                                                                    \
        }                                                                                                              \
    };

SURI_OPERATION(Plus, T, a + b)
SURI_OPERATION(Times, T, a* b)
SURI_OPERATION(Min, T, b < a ? b : a)
SURI_OPERATION(Max, T, a < b ? b : a)
SURI_OPERATION(Less, bool, a < b)
SURI_OPERATION(Greater, bool, b < a)
#undef SURI_OPERATION

/// Makes one `T` of two, and is associative.
template <class Op, class T>
concept Combines = Bitwise<T> && std::is_invocable_r_v<T, Op const&, T const&, T const&>;

} // namespace suri
