// One stage that applies every row of the table of operations, and what each row should give, written another way.
#pragma once

#include <suri/stencil.hpp>

#include <cmath>

namespace test {

using suri::detail::Opcode;
inline constexpr int operation_count = suri::detail::operation_count;

template <Opcode>
struct Row {};

/// The C library's functions go by their public names.
#define BY_NAME(name, arity, ...)                                                                                      \
    SURI_FN constexpr auto apply_row(Row<Opcode::name>, auto a, [[maybe_unused]] auto b, auto /*c*/) {                 \
        return name(SURI_OPERANDS_##arity(, ));                                                                        \
    }
SURI_MATH_FUNCTIONS(BY_NAME)
#undef BY_NAME

/// Turns the three reals into what the row's class takes, and its result into a real.
template <Opcode Op>
SURI_FN constexpr auto apply_row(Row<Op>, auto a, auto b, auto c) {
    using namespace suri::detail;
    auto const operand = [](auto x, [[maybe_unused]] auto nth) {
        if constexpr ((condition_operands<Op> >> decltype(nth)::value & 1U) != 0)
            return x > 0;
        else if constexpr (!takes_reals<Op>)
            return whole(8 * x);
        else
            return x;
    };
    auto const result = [&] {
        auto const x = operand(a, mp::mp_int<0>{});
        if constexpr (arity_of<Op> == 1)
            return combine<Op>(x);
        else if constexpr (Op == Opcode::integer_pow)
            return pow(x, -3);
        else if constexpr (arity_of<Op> == 2)
            return combine<Op>(x, operand(b, mp::mp_int<1>{}));
        else
            return combine<Op>(x, b, c);
    }();
    if constexpr (yields_condition<Op>)
        return select(result, 1, 0);
    else
        return result;
}

struct AllOperations {
    SURI_FN constexpr void operator()(auto results, auto a, auto b, auto c) const {
        write(results, a(), b(), c(), std::make_index_sequence<operation_count>{});
    }

    template <class Results, class X, std::size_t... Nth>
    SURI_FN static constexpr void write(Results const& results, X a, X b, X c, std::index_sequence<Nth...> /*rows*/) {
        ((next(results[Nth]) = apply_row(Row<static_cast<Opcode>(Nth)>{}, a, b, c)), ...);
    }
};

/// A new row fails the tests until it has a case here.
inline long double expected(Opcode code, long double a, long double b, long double c) {
    auto const i = static_cast<long long>(8 * a);
    auto const j = static_cast<long long>(8 * b);
    // clang-format off
    switch (code) {
#define FROM_STD(name, arity, ...) case Opcode::name: return std::name(SURI_OPERANDS_##arity(, ));
    SURI_MATH_FUNCTIONS(FROM_STD)
#undef FROM_STD
    case Opcode::pow:           return std::pow(a, b);
    case Opcode::negate:        return -a;
    case Opcode::add:           return a + b;
    case Opcode::subtract:      return a - b;
    case Opcode::multiply:      return a * b;
    case Opcode::fma:
    case Opcode::mul_add:       return a * b + c;
    case Opcode::add_mul:       return a + b * c;
    case Opcode::mul_subtract:  return a * b - c;
    case Opcode::subtract_mul:  return a - b * c;
    case Opcode::divide:        return a / b;
    case Opcode::min:           return std::fmin(a, b);
    case Opcode::max:           return std::fmax(a, b);
    case Opcode::abs:           return std::fabs(a);
    case Opcode::sign:          return a == 0 ? a : a / std::fabs(a);
    case Opcode::sqrt:          return std::sqrt(a);
    case Opcode::integer_pow:   return 1 / (a * a * a);
    case Opcode::modulo:        return j == 0 ? 0 : static_cast<long double>(i % j);
    case Opcode::bit_and:       return static_cast<long double>(i & j);
    case Opcode::bit_or:        return static_cast<long double>(i | j);
    case Opcode::less:          return a < b ? 1 : 0;
    case Opcode::less_equal:    return a <= b ? 1 : 0;
    case Opcode::greater:       return a > b ? 1 : 0;
    case Opcode::greater_equal: return a >= b ? 1 : 0;
    case Opcode::equal:         return a == b ? 1 : 0;
    case Opcode::not_equal:     return a != b ? 1 : 0;
    case Opcode::logical_not:   return a > 0 ? 0 : 1;
    case Opcode::logical_and:   return a > 0 && b > 0 ? 1 : 0;
    case Opcode::logical_or:    return a > 0 || b > 0 ? 1 : 0;
    case Opcode::select:        return a > 0 ? b : c;
    default:                    return std::nanl("");
    }
    // clang-format on
}

template <class T, class Acc>
auto result_fields(suri::stencil::Grid<Acc, 1> const& grid) {
    return [&]<std::size_t... Nth>(std::index_sequence<Nth...>) {
        return std::array{suri::stencil::make_field<T>(grid, suri::detail::operation_table[Nth].name)...};
    }(std::make_index_sequence<operation_count>{});
}

} // namespace test
