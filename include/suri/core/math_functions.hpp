// The functions of the C library that Suri offers. A row here gives a function to kernels, packs, dual numbers and
// stencils, whether compiled in, generated or differentiated. `SURI_MATH_FUNCTIONS(X)` calls `X` with each row:
//
//   name         as in the C library, where the float version ends in f
//   arity        1 or 2
//   cost         a member of `detail::cost`; a `simple` function is one instruction, and is not called
//   x86, Arm     the minor version of glibc 2 whose vector library first has it on that processor, or 99 for none
//   derivative   `t` times the derivative with respect to operand `i`, where the operands are `a` and `b`, and the
//                result is `y`. `t.where(condition)` is zero wherever the condition fails.
#pragma once

#include <suri/core/macros.hpp>

// clang-format off
#define SURI_MATH_FUNCTIONS(X)                                                                                         \
    X(cbrt,      1, routine, 35, 40, t.where(y != 0) / (3 * y * y))                                                    \
    X(exp,       1, routine, 22, 38, t * y)                                                                            \
    X(exp2,      1, routine, 35, 39, t * y * 0.693147180559945309)                                                     \
    X(expm1,     1, routine, 35, 39, t * exp(a))                                                                       \
    X(log,       1, routine, 22, 38, t / a)                                                                            \
    X(log2,      1, routine, 35, 39, t / a * 1.442695040888963407)                                                     \
    X(log10,     1, routine, 35, 39, t / a * 0.434294481903251828)                                                     \
    X(log1p,     1, routine, 35, 39, t / (1 + a))                                                                      \
    X(sin,       1, routine, 22, 38, t * cos(a))                                                                       \
    X(cos,       1, routine, 22, 38, -(t * sin(a)))                                                                    \
    X(tan,       1, routine, 35, 39, t * (1 + y * y))                                                                  \
    X(asin,      1, routine, 35, 39, t / sqrt((1 - a) * (1 + a)))                                                      \
    X(acos,      1, routine, 35, 39, -t / sqrt((1 - a) * (1 + a)))                                                     \
    X(atan,      1, routine, 35, 39, t / (1 + a * a))                                                                  \
    X(sinh,      1, routine, 35, 40, t * cosh(a))                                                                      \
    X(cosh,      1, routine, 35, 40, t * sinh(a))                                                                      \
    X(tanh,      1, routine, 35, 40, t * mul_add(-y, y, 1))                                                            \
    X(asinh,     1, routine, 35, 40, t / hypot(a, 1))                                                                  \
    X(acosh,     1, routine, 35, 40, t / sqrt((a - 1) * (a + 1)))                                                      \
    X(atanh,     1, routine, 35, 40, t / ((1 - a) * (1 + a)))                                                          \
    X(erf,       1, routine, 35, 40, t * exp(-a * a) * 1.128379167095512574)                                           \
    X(erfc,      1, routine, 35, 40, t * exp(-a * a) * -1.128379167095512574)                                          \
    X(tgamma,    1, power,   99, 99, t * (y * suri::detail::digamma(a)))                                               \
    X(floor,     1, simple,  99, 99, t * 0)                                                                            \
    X(ceil,      1, simple,  99, 99, t * 0)                                                                            \
    X(trunc,     1, simple,  99, 99, t * 0)                                                                            \
    X(rint,      1, simple,  99, 99, t * 0)                                                                            \
    X(round,     1, routine, 99, 99, t * 0)                                                                            \
    X(copysign,  2, simple,  99, 99, i == 0 ? t.where(y == a && a != 0) + (-t).where(y != a) : t * 0)                  \
    X(hypot,     2, routine, 35, 40, t * ((i == 0 ? a : b) / suri::detail::nonzero(y)))                                \
    X(atan2,     2, routine, 35, 39, t * suri::detail::over_square(i == 0 ? b : -a, hypot(a, b)))                      \
    X(fmod,      2, routine, 99, 99, i == 0 ? t : t * rint((y - a) / b))                                               \
    X(remainder, 2, routine, 99, 99, i == 0 ? t : t * rint((y - a) / b))

// A dual number has its own `pow`, which spends a second call on a slope that cannot underflow.
#define SURI_POW(X)                                                                                                    \
    X(pow,       2, power,   22, 40, i == 0 ? t * select(a == 0, select(b == 1, b, a), b * y / a)                      \
                                            : t.where(0 < a) * (y * log(a)))
// clang-format on

/// These spell the operands of a row, by its arity: each with a prefix such as a type, and a suffix such as an index.
#define SURI_OPERANDS_1(prefix, suffix) prefix a suffix
#define SURI_OPERANDS_2(prefix, suffix) prefix a suffix, prefix b suffix
#define SURI_OPERANDS_3(prefix, suffix) prefix a suffix, prefix b suffix, prefix c suffix

namespace suri::detail {

struct Cost {
    int flops; ///< This is what `explain` and the roofline count.
    int cpu;   ///< This is the time on a CPU, in additions.
    int gpu;   ///< This is the number of a GPU's instructions.

    constexpr bool operator==(Cost const&) const = default;
};

namespace cost {
inline constexpr Cost modifier{1, 1, 0}; ///< A GPU's next instruction takes it as a modifier of its operand.
inline constexpr Cost simple{1, 1, 1};
inline constexpr Cost fused{2, 1, 1};
inline constexpr Cost division{1, 4, 10};
inline constexpr Cost routine{1, 20, 25};
inline constexpr Cost power{1, 20, 80};
} // namespace cost

// The derivatives use these, with packs or with expressions.

/// Returns `x`, or 1 in place of a zero.
template <class X>
SURI_FN X nonzero(X x) {
    return select(x == 0, x + 1, x);
}

/// Returns x / r², with no overflow of r², and 0 where both are zero.
template <class X>
SURI_FN X over_square(X x, X r) {
    return x / nonzero(r) / nonzero(r);
}

/// Returns Γ′/Γ. Reflection takes the argument to at least ½, and the recurrence ψ(z) = ψ(z + 1) − 1/z beyond 10, where
/// the asymptotic series in the Bernoulli numbers is good to a double's last bit.
template <class X>
SURI_FN X digamma(X x) {
    constexpr double pi =
        3.141592653589793238; // NOLINT(modernize-use-std-numbers): <numbers> is one more header to parse.
    X const z = select(x < 0.5, 1 - x, x);
    X sum = select(x < 0.5, pi / nonzero(tan(pi * (x - rint(x)))) + 1 / z, 1 / z);
    for (int k = 1; k < 10; ++k)
        sum = sum + 1 / (z + k);
    X const r = 1 / (z + 10);
    X const s = r * r;
    X const tail = 1.0 / 240 - s * (1.0 / 132 - s * (691.0 / 32760 - s * (1.0 / 12)));
    return log(z + 10) - 0.5 * r - s * (1.0 / 12 - s * (1.0 / 120 - s * (1.0 / 252 - s * tail))) - sum;
}

} // namespace suri::detail
