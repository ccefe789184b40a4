// The operations of the stencil language, and what each does to packs.
//
// The compiler decides none of the rounding: a product is either rounded or explicitly fused. So a point gets the same
// bits from a full pack, the end of a row, or an unrolled GPU thread.
#pragma once

#include <suri/core/integer.hpp>
#include <suri/simd/math.hpp>

namespace suri::detail::op {

struct Arithmetic {
    static constexpr bool yields_condition = false;
    static constexpr unsigned takes_conditions = 0; ///< a bit for each operand
    static constexpr bool takes_reals = true;
    static constexpr bool takes_wholes = false;
    static constexpr int cost = 1; ///< as `explain` counts operations
};

struct Fused : Arithmetic {
    static constexpr int cost = 2;
};

struct Ring : Arithmetic {
    static constexpr bool takes_wholes = true;
};

struct Bits : Ring {
    static constexpr bool takes_reals = false;
};

struct Comparison : Ring {
    static constexpr bool yields_condition = true;
};

template <unsigned Operands>
struct Logic : Comparison {
    static constexpr bool takes_wholes = false;
    static constexpr unsigned takes_conditions = (1U << Operands) - 1;
};

struct Choice : Arithmetic {
    static constexpr unsigned takes_conditions = 1;
};

/// The integer that is in all lanes.
SURI_FN Index integer_in(auto pack) {
    return static_cast<Index>(pack[0]);
}

template <class X>
SURI_FN X times(X a, X b) {
    if constexpr (Integer<X>)
        return a * b;
    else
        return rounded_product(a, b);
}

template <class X>
SURI_FN X over(X a, X b) {
    if constexpr (Integer<X>)
        return b == 0 ? 0 : a / b;
    else
        return a / b;
}

// Packs bring their own.
SURI_FN Index min(Index a, Index b) {
    return lesser(a, b);
}

SURI_FN Index max(Index a, Index b) {
    return greater(a, b);
}

SURI_FN Index abs(Index a) {
    return greater(a, -a);
}

#define SURI_OPERATION(Name, Kind, result, ...)                                                                        \
    struct Name : Kind {                                                                                               \
        static constexpr int id = __LINE__;                                                                            \
        SURI_FN static auto apply(__VA_ARGS__) {                                                                       \
            return result;                                                                                             \
        }                                                                                                              \
    };

// clang-format off
SURI_OPERATION(Negate,       Ring,       -a,                    auto a)
SURI_OPERATION(Add,          Ring,       a + b,                 auto a, auto b)
SURI_OPERATION(Subtract,     Ring,       a - b,                 auto a, auto b)
SURI_OPERATION(Multiply,     Ring,       times(a, b),           auto a, auto b)
SURI_OPERATION(Divide,       Ring,       over(a, b),            auto a, auto b)
SURI_OPERATION(MulAdd,       Fused,      mul_add(a, b, c),      auto a, auto b, auto c)
SURI_OPERATION(AddMul,       Fused,      mul_add(b, c, a),      auto a, auto b, auto c)
SURI_OPERATION(MulSubtract,  Fused,      mul_add(a, b, -c),     auto a, auto b, auto c)
SURI_OPERATION(SubtractMul,  Fused,      mul_add(-b, c, a),     auto a, auto b, auto c)
SURI_OPERATION(Min,          Ring,       min(a, b),             auto a, auto b)
SURI_OPERATION(Max,          Ring,       max(a, b),             auto a, auto b)
SURI_OPERATION(Abs,          Ring,       abs(a),                auto a)
SURI_OPERATION(Sqrt,         Arithmetic, sqrt(a),               auto a)
SURI_OPERATION(Exp,          Arithmetic, exp(a),                auto a)
SURI_OPERATION(Log,          Arithmetic, log(a),                auto a)
SURI_OPERATION(Sin,          Arithmetic, sin(a),                auto a)
SURI_OPERATION(Cos,          Arithmetic, cos(a),                auto a)
SURI_OPERATION(Tanh,         Arithmetic, tanh(a),               auto a)
SURI_OPERATION(Pow,          Arithmetic, pow(a, b),             auto a, auto b)
SURI_OPERATION(WholePow,     Arithmetic, pow(a, integer_in(b)), auto a, auto b)
SURI_OPERATION(Remainder,    Bits,       b == 0 ? 0 : a % b,    auto a, auto b)
SURI_OPERATION(BitAnd,       Bits,       a & b,                 auto a, auto b)
SURI_OPERATION(BitOr,        Bits,       a | b,                 auto a, auto b)
SURI_OPERATION(Less,         Comparison, a < b,                 auto a, auto b)
SURI_OPERATION(LessEqual,    Comparison, a <= b,                auto a, auto b)
SURI_OPERATION(Greater,      Comparison, a > b,                 auto a, auto b)
SURI_OPERATION(GreaterEqual, Comparison, a >= b,                auto a, auto b)
SURI_OPERATION(Equal,        Comparison, a == b,                auto a, auto b)
SURI_OPERATION(NotEqual,     Comparison, a != b,                auto a, auto b)
SURI_OPERATION(Not,          Logic<1>,   !a,                    auto a)
SURI_OPERATION(And,          Logic<2>,   a && b,                auto a, auto b)
SURI_OPERATION(Or,           Logic<2>,   a || b,                auto a, auto b)
SURI_OPERATION(Select,       Choice,     select(a, b, c),       auto a, auto b, auto c)
// clang-format on
#undef SURI_OPERATION

} // namespace suri::detail::op
