// The table of operations, which holds all that Suri knows about each operation of the stencil language. It includes
// the C library's functions from core/math_functions.hpp. `SURI_OPERATIONS` calls `SURI_OPERATION` with each row:
//
//   name         This is a member of `Opcode`.
//   arity        This is the number of operands, which are `a`, `b` and `c`.
//   class        This is a member of `OperationClass`.
//   cost         This is a member of `cost`.
//   pack form    Compiled-in stencils and the interpreter compute this, with packs or with integers.
//   text         Generated code computes this, with the operands in place of `$0`, `$1` and `$2`.
//   derivative   This is `t` times the derivative with respect to operand `i`, where the result is `y`.
//
// The compiler decides none of the rounding: a product is either rounded or explicitly fused. So a point gets the same
// bits in a full pack as at the end of a row. A GPU thread gets them too, if the CPU has a fused multiply-add and the
// stencil calls no function of the class `library`.
#pragma once

#include <suri/core/integer.hpp>
#include <suri/simd/math.hpp>

// clang-format off
#define SURI_OPERATIONS                                                                                                                                  \
    SURI_OPERATION(negate,        1, polynomial, modifier, -a,                    "-$0",                -t)                                              \
    SURI_OPERATION(add,           2, polynomial, simple,   a + b,                 "$0 + $1",            t)                                               \
    SURI_OPERATION(subtract,      2, polynomial, simple,   a - b,                 "$0 - $1",            i == 0 ? t : -t)                                 \
    SURI_OPERATION(multiply,      2, polynomial, simple,   times(a, b),           "times($0, $1)",      t * (i == 0 ? b : a))                            \
    SURI_OPERATION(mul_add,       3, fused,      fused,    mul_add(a, b, c),      "fused($0, $1, $2)",  i == 2 ? t : t * (i == 0 ? b : a))               \
    SURI_OPERATION(add_mul,       3, fused,      fused,    mul_add(b, c, a),      "fused($1, $2, $0)",  i == 0 ? t : t * (i == 1 ? c : b))               \
    SURI_OPERATION(mul_subtract,  3, fused,      fused,    mul_add(a, b, -c),     "fused($0, $1, -$2)", i == 2 ? -t : t * (i == 0 ? b : a))              \
    SURI_OPERATION(subtract_mul,  3, fused,      fused,    mul_add(-b, c, a),     "fused(-$1, $2, $0)", i == 0 ? t : -(t * (i == 1 ? c : b)))            \
    SURI_OPERATION(divide,        2, numeric,    division, over(a, b),            "over($0, $1)",       i == 0 ? t / b : -(t / b * y))                   \
    SURI_OPERATION(min,           2, numeric,    simple,   min(a, b),             "$1 < $0 ? $1 : $0",  i == 0 ? t.unless(b < a) : t.where(b < a))       \
    SURI_OPERATION(max,           2, numeric,    simple,   max(a, b),             "$0 < $1 ? $1 : $0",  i == 0 ? t.unless(a < b) : t.where(a < b))       \
    SURI_OPERATION(abs,           1, numeric,    modifier, abs(a),                "abs_of($0)",         t.where(0 < a) + (-t).where(a < 0))              \
    SURI_OPERATION(sign,          1, numeric,    simple,   sign_of(a),            "sign_of($0)",        t * 0)                                           \
    SURI_OPERATION(sqrt,          1, real,       division, sqrt(a),               "sqrt_of($0)",        t.unless(a == 0) / y * 0.5)                      \
    SURI_OPERATION(fma,           3, real,       fused,    fma(a, b, c),          "fma_of($0, $1, $2)", i == 2 ? t : t * (i == 0 ? b : a))               \
    SURI_OPERATION(integer_pow,   2, real,       division, pow(a, integer_in(b)), nullptr,              t * b * integer_pow(a, b - 1))                   \
    SURI_OPERATION(modulo,        2, integer,    simple,   b == 0 ? 0 : a % b,    "modulo($0, $1)",     t * 0)                                           \
    SURI_OPERATION(bit_and,       2, integer,    simple,   a & b,                 "$0 & $1",            t * 0)                                           \
    SURI_OPERATION(bit_or,        2, integer,    simple,   a | b,                 "$0 | $1",            t * 0)                                           \
    SURI_OPERATION(less,          2, comparison, simple,   a < b,                 "$0 < $1",            t * 0)                                           \
    SURI_OPERATION(less_equal,    2, comparison, simple,   a <= b,                "$0 <= $1",           t * 0)                                           \
    SURI_OPERATION(greater,       2, comparison, simple,   a > b,                 "$0 > $1",            t * 0)                                           \
    SURI_OPERATION(greater_equal, 2, comparison, simple,   a >= b,                "$0 >= $1",           t * 0)                                           \
    SURI_OPERATION(equal,         2, comparison, simple,   a == b,                "$0 == $1",           t * 0)                                           \
    SURI_OPERATION(not_equal,     2, comparison, simple,   a != b,                "$0 != $1",           t * 0)                                           \
    SURI_OPERATION(logical_not,   1, logic,      simple,   !a,                    "!$0",                t * 0)                                           \
    SURI_OPERATION(logical_and,   2, logic,      simple,   a && b,                "$0 & $1",            t * 0)                                           \
    SURI_OPERATION(logical_or,    2, logic,      simple,   a || b,                "$0 | $1",            t * 0)                                           \
    SURI_OPERATION(select,        3, choice,     simple,   select(a, b, c),       "$0 ? $1 : $2",       i == 1 ? t.where(a) : t.unless(a))               \
    SURI_MATH_FUNCTIONS(SURI_LIBRARY_OPERATION)                                                                                                          \
    SURI_POW(SURI_LIBRARY_OPERATION)
// clang-format on

#define SURI_LIBRARY_TEXT_1 "_of($0)"
#define SURI_LIBRARY_TEXT_2 "_of($0, $1)"
#define SURI_LIBRARY_OPERATION(name, arity, cost, on_x86, on_arm, derivative)                                          \
    SURI_OPERATION(name, arity, library, cost, name(SURI_OPERANDS_##arity(, )), #name SURI_LIBRARY_TEXT_##arity,       \
                   derivative)

namespace suri::detail {

/// Lists the operations, and then the other kinds of node in an expression graph. The operations come first because
/// they index `operation_table`. Nothing else depends on the order.
enum class Opcode : std::uint8_t {
#define SURI_OPERATION(name, ...) name,
    SURI_OPERATIONS
#undef SURI_OPERATION
        convert,
    literal,
    number,
    inverse_spacing,
    read,
    position,
    index,
    step_number
};

enum class OperationClass : std::uint8_t {
    polynomial, ///< It takes reals or integers, and its derivative is a polynomial.
    fused,      ///< It takes reals, and rounds a product and a sum once if the processor can.
    numeric,    ///< It takes reals or integers.
    real,       ///< It takes reals, and every processor rounds it alike.
    library,    ///< It takes reals, and the C library decides how it rounds.
    integer,    ///< It takes integers.
    comparison, ///< It takes reals or integers, and gives a condition.
    logic,      ///< It takes conditions, and gives a condition.
    choice,     ///< It takes a condition and two reals.
    conversion, ///< It turns one kind of number into another.
    leaf        ///< It has no operands.
};

struct OperationInfo {
    constexpr bool takes_reals() const { return group != OperationClass::integer; }
    constexpr bool takes_integers() const {
        return group == OperationClass::polynomial || group == OperationClass::numeric ||
               group == OperationClass::integer || group == OperationClass::comparison;
    }
    /// Returns a bit for each operand that is a condition.
    constexpr unsigned condition_operands() const {
        return group == OperationClass::logic ? (1U << arity) - 1 : group == OperationClass::choice ? 1 : 0;
    }
    constexpr bool yields_condition() const {
        return group == OperationClass::comparison || group == OperationClass::logic;
    }

    char const* name;
    int arity;
    OperationClass group;
    Cost cost;
    char const* text; ///< It is null if the graph's builder replaces the operation before any code is written.
};

inline constexpr OperationInfo operation_table[] = {
#define SURI_OPERATION(name, arity, group, its_cost, pack_form, text, ...)                                             \
    {#name, arity, OperationClass::group, cost::its_cost, text},
    SURI_OPERATIONS
#undef SURI_OPERATION
};

inline constexpr int operation_count = sizeof operation_table / sizeof operation_table[0];

constexpr OperationInfo info_of(Opcode code) {
    if (static_cast<int>(code) < operation_count)
        return operation_table[static_cast<int>(code)];
    if (code == Opcode::convert)
        return {"convert", 1, OperationClass::conversion, {0, 1, 1}, nullptr};
    return {"leaf", 0, OperationClass::leaf, {0, 1, 0}, nullptr};
}

// Device code cannot read the table, so templates take what they need from these constants.
template <Opcode Op>
inline constexpr bool yields_condition = info_of(Op).yields_condition();
template <Opcode Op>
inline constexpr bool takes_reals = info_of(Op).takes_reals();
template <Opcode Op>
inline constexpr bool takes_integers = info_of(Op).takes_integers();
template <Opcode Op>
inline constexpr unsigned condition_operands = info_of(Op).condition_operands();
template <Opcode Op>
inline constexpr int arity_of = info_of(Op).arity;
template <Opcode Op>
inline constexpr int flops_of = info_of(Op).cost.flops;

namespace pack_forms {

/// Returns the integer that is in all lanes.
SURI_FN Index integer_in(auto pack) {
#if SURI_DEVICE_PASS
    // nvcc does not fold the conversion of a constant, and would keep a power's loop. Adding a large number moves the
    // integer into the low bits instead.
    constexpr double shift = 0x1.8p52;
    if (double const value = pack[0]; value > -0x1p51 && value < 0x1p51)
        return __builtin_bit_cast(Index, value + shift) - __builtin_bit_cast(Index, shift);
#endif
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

template <class X>
SURI_FN X sign_of(X a) {
    if constexpr (Integer<X>)
        return a > 0 ? 1 : a < 0 ? -1 : 0;
    else
        return select(a > 0, X(1), select(a < 0, X(-1), a));
}

// These three are for integers. Packs have `min`, `max` and `abs` already.
SURI_FN Index min(Index a, Index b) {
    return lesser(a, b);
}
SURI_FN Index max(Index a, Index b) {
    return greater(a, b);
}
SURI_FN Index abs(Index a) {
    return greater(a, -a);
}

template <Opcode>
struct PackForm;

#define SURI_OPERATION(name, arity, group, cost, pack_form, ...)                                                       \
    template <>                                                                                                        \
    struct PackForm<Opcode::name> {                                                                                    \
        SURI_FN static auto apply(SURI_OPERANDS_##arity(auto, )) {                                                     \
            return pack_form;                                                                                          \
        }                                                                                                              \
    };
SURI_OPERATIONS
#undef SURI_OPERATION

} // namespace pack_forms

using pack_forms::PackForm;

} // namespace suri::detail
