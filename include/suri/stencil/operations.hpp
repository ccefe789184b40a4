// The operations of the stencil language, and what each does to packs.
//
// The compiler decides none of the rounding: a product is either rounded or explicitly fused. So a point gets the same
// bits from a full pack, the end of a row, or an unrolled GPU thread.
#pragma once

#include <suri/core/integer.hpp>
#include <suri/simd/math.hpp>

namespace suri::detail {
namespace op {

struct Arithmetic {
    static constexpr bool yields_condition = false;
    static constexpr unsigned takes_conditions = 0; ///< a bit for each operand
};

struct Comparison : Arithmetic {
    static constexpr bool yields_condition = true;
};

template <unsigned Operands>
struct Logic : Comparison {
    static constexpr unsigned takes_conditions = (1U << Operands) - 1;
};

struct Choice : Arithmetic {
    static constexpr unsigned takes_conditions = 1;
};

/// The integer that is in all lanes.
SURI_FN Index whole(auto pack) {
    return static_cast<Index>(pack[0]);
}

#define SURI_OPERATION(Name, Kind, result, ...)                                                                        \
    struct Name : Kind {                                                                                               \
        SURI_FN static auto apply(__VA_ARGS__) {                                                                       \
            return result;                                                                                             \
        }                                                                                                              \
    };

// clang-format off
SURI_OPERATION(Negate,       Arithmetic, -a,                    auto a)
SURI_OPERATION(Add,          Arithmetic, a + b,                 auto a, auto b)
SURI_OPERATION(Subtract,     Arithmetic, a - b,                 auto a, auto b)
SURI_OPERATION(Multiply,     Arithmetic, rounded_product(a, b), auto a, auto b)
SURI_OPERATION(Divide,       Arithmetic, a / b,                 auto a, auto b)
SURI_OPERATION(MulAdd,       Arithmetic, mul_add(a, b, c),      auto a, auto b, auto c)
SURI_OPERATION(AddMul,       Arithmetic, mul_add(b, c, a),      auto a, auto b, auto c)
SURI_OPERATION(MulSubtract,  Arithmetic, mul_add(a, b, -c),     auto a, auto b, auto c)
SURI_OPERATION(SubtractMul,  Arithmetic, mul_add(-b, c, a),     auto a, auto b, auto c)
SURI_OPERATION(Min,          Arithmetic, min(a, b),             auto a, auto b)
SURI_OPERATION(Max,          Arithmetic, max(a, b),             auto a, auto b)
SURI_OPERATION(Abs,          Arithmetic, abs(a),                auto a)
SURI_OPERATION(Sqrt,         Arithmetic, sqrt(a),               auto a)
SURI_OPERATION(Exp,          Arithmetic, exp(a),                auto a)
SURI_OPERATION(Log,          Arithmetic, log(a),                auto a)
SURI_OPERATION(Sin,          Arithmetic, sin(a),                auto a)
SURI_OPERATION(Cos,          Arithmetic, cos(a),                auto a)
SURI_OPERATION(Tanh,         Arithmetic, tanh(a),               auto a)
SURI_OPERATION(Pow,          Arithmetic, pow(a, b),             auto a, auto b)
SURI_OPERATION(WholePow,     Arithmetic, pow(a, whole(b))    ,   auto a, auto b)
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

} // namespace op

/// The arithmetic of points that hold real numbers, `W` of them at a time.
template <Real T, int W>
struct PackArithmetic {
    using Uniform = T;
    using Lanes = Pack<T, W>;
    using Condition = Mask<T, W>;

    template <class Op, class... Operands>
    SURI_FN static auto compute(Operands... operands) {
        return Op::apply(operands...);
    }

    template <class Op, class... Operands>
    SURI_FN static T compute_uniform(Operands... operands) {
        return Op::apply(Pack<T, 1>(operands)...)[0];
    }
};

} // namespace suri::detail
