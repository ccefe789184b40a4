// The mathematical functions of terms and values, and of each component of vectors and tensors. Stencils call them
// unqualified. They take their operands as a parameter pack, so that a user's helper of the same name, with `auto`
// parameters, is the more specialised template, and wins.
#pragma once

#include <suri/stencil/arithmetic.hpp>

namespace suri::stencil {

#define SURI_FUNCTION(name, arity, ...)                                                                                \
    template <class... Xs>                                                                                             \
        requires(sizeof...(Xs) == (arity) && detail::Operands<Xs...>)                                                  \
    SURI_FN constexpr auto name(Xs... xs) {                                                                            \
        return __VA_ARGS__;                                                                                            \
    }
#define SURI_FROM_TABLE(name, arity, ...) SURI_FUNCTION(name, arity, detail::combine<detail::Opcode::name>(xs...))

SURI_MATH_FUNCTIONS(SURI_FROM_TABLE)

/// Returns −1 or 1. A zero or a NaN stays as it is.
SURI_FROM_TABLE(sign, 1, )

/// Returns `a * b + c`, rounded once. This is slow on a processor that has no fused multiply-add.
SURI_FROM_TABLE(fma, 3, )

} // namespace suri::stencil

namespace suri::detail::composed {

SURI_FN constexpr auto clamp(auto x, auto lo, auto hi) {
    if constexpr (Number<decltype(x)> && Number<decltype(lo)>)
        return stencil::min(greater<double>(x, lo), hi);
    else
        return stencil::min(stencil::max(x, lo), hi);
}

// Only zeros and infinities equal their halves. Comparing with a literal infinity would tell the floating-point traps
// that this stencil means to produce an infinity.
SURI_FN constexpr auto is_infinite(auto x) {
    return stencil::abs(x) > 1 && x == 0.5 * x;
}

struct NearestInteger {
    template <class X>
    SURI_FN static constexpr auto of(X const& x) {
        if constexpr (is_integer<X>)
            return x;
        else
            return stencil::whole(stencil::round(x));
    }
};

SURI_FN constexpr void sine_and_cosine(auto x, auto* sine, auto* cosine) {
    *sine = stencil::sin(x);
    *cosine = stencil::cos(x);
}

} // namespace suri::detail::composed

namespace suri::stencil {

SURI_FUNCTION(rsqrt, 1, 1 / stencil::sqrt(xs...))
SURI_FUNCTION(clamp, 3, detail::composed::clamp(xs...))

/// `lround` and `llround` round halves away from zero, and give integers.
SURI_FUNCTION(lround, 1, detail::each<detail::composed::NearestInteger>(xs...))
SURI_FUNCTION(llround, 1, stencil::lround(xs...))

/// `isnan`, `isinf` and `isfinite` give conditions.
SURI_FUNCTION(isnan, 1, ((xs != xs), ...))
SURI_FUNCTION(isinf, 1, detail::composed::is_infinite(xs...))
SURI_FUNCTION(isfinite, 1, !stencil::isnan(xs...) && !stencil::isinf(xs...))

#undef SURI_FROM_TABLE
#undef SURI_FUNCTION

/// `sincos(x, &s, &c)` sets two values, such as those from `auto s = T(), c = T();`.
template <detail::Operands X, class... Results>
    requires(sizeof...(Results) == 2)
SURI_FN constexpr void sincos(X x, Results... results) {
    detail::composed::sine_and_cosine(x, results...);
}

} // namespace suri::stencil
