// Index notation for vectors, tensors and nests of them, with Einstein's sum over a letter that appears twice.
//
// An expression has these members:
//
//   free                    This has a bit for each letter that the expression depends on.
//   dimension               A letter takes this many values. It is 0 if the expression does not determine that.
//   at(values)              This returns the expression's value, or a plain number, for these values of the letters.
//   added_to(sum, values)   This returns `sum` plus that value, with products fused.
#pragma once

#include <suri/core/mp11.hpp>
#include <suri/stencil/algebra.hpp>

namespace suri {
namespace stencil {

/// Names two letters in which a result is symmetric.
template <int First, int Second>
struct Symmetric {};

} // namespace stencil

namespace detail::indices {

/// Holds the present value of every letter, in two bits each.
using Values = unsigned;

template <int Number>
SURI_FN constexpr int value_of(Values values) {
    return static_cast<int>(values >> 2 * Number & 3U);
}

SURI_FN constexpr Values with_value(Values values, int number, int value) {
    return (values & ~(3U << 2 * number)) | static_cast<unsigned>(value) << 2 * number;
}

struct Base {};

template <class X>
concept Expression = std::derived_from<X, Base>;

template <class X>
concept Scalar = is_operand<X> && !AnyCompound<X>;

template <class A, class B>
concept Combinable = (Expression<A> || Expression<B>) && (Expression<A> || Scalar<A>) && (Expression<B> || Scalar<B>);

template <class X>
SURI_FN constexpr auto value_of(X const& x) {
    if constexpr (is_term<X>)
        return x();
    else
        return x;
}

template <class A, class B, class Sum>
SURI_FN constexpr auto fused(A a, B b, Sum sum) {
    if constexpr (Number<A> && Number<B> && Number<Sum>)
        return a * b + sum;
    else
        return mul_add(a, b, sum);
}

/// Sums over the `Summed` letters, beginning from `start` if that is given. The summand has `at` and `added_to`.
template <unsigned Summed, int Dimension, class Summand, class... Start>
SURI_FN constexpr auto sum_over(Summand const& summand, Values values, Start... start) {
    if constexpr (Summed == 0 && sizeof...(Start) == 0) {
        return summand.at(values);
    } else if constexpr (Summed == 0) {
        return summand.added_to(start..., values);
    } else {
        static_assert(Dimension > 0, "nothing in this sum tells how far its letter runs; multiply by a vector first");
        constexpr int number = __builtin_ctz(Summed);
        constexpr unsigned rest = Summed & (Summed - 1);
        auto sum = sum_over<rest, Dimension>(summand, with_value(values, number, 0), start...);
        for (int value = 1; value < Dimension; ++value)
            sum = sum_over<rest, Dimension>(summand, with_value(values, number, value), sum);
        return sum;
    }
}

template <class X>
SURI_FN constexpr auto entry_of(X const& x, Values /*values*/) {
    static_assert(!AnyCompound<X>, "too few letters; a Vector takes one and a Tensor two, and then come its entries'");
    return value_of(x);
}

template <class X, int First, int... Rest>
SURI_FN constexpr auto entry_of(X const& x, Values values, stencil::Letter<First>, stencil::Letter<Rest>... rest);

template <class X, int Second, int... Rest>
SURI_FN constexpr auto entry_in_row(X const& x, int i, Values values, stencil::Letter<Second>,
                                    stencil::Letter<Rest>... rest) {
    int const j = value_of<Second>(values);
    if constexpr (dimension_of<X> == 1)
        return entry_of(x.xx, values, rest...);
    else if constexpr (dimension_of<X> == 2)
        return entry_of(i != j ? x.xy : i == 0 ? x.xx : x.yy, values, rest...);
    else
        return entry_of(i == j ? (i == 0 ? x.xx : (i == 1 ? x.yy : x.zz))
                               : (i + j == 1 ? x.xy : (i + j == 2 ? x.xz : x.yz)),
                        values, rest...);
}

template <class X, int First, int... Rest>
SURI_FN constexpr auto entry_of(X const& x, Values values, stencil::Letter<First>, stencil::Letter<Rest>... rest) {
    static_assert(AnyVector<X> || (AnyTensor<X> && sizeof...(Rest) > 0),
                  "the letters do not fit; a Vector takes one and a Tensor two, and then come its entries'");
    if constexpr (AnyCompound<FirstComponent<X>>)
        static_assert(dimension_of<FirstComponent<X>> == dimension_of<X>,
                      "the levels of this nest differ in size, but all letters run equally far; index one component");
    if constexpr (AnyVector<X>)
        return entry_of(x[value_of<First>(values)], values, rest...);
    else
        return entry_in_row(x, value_of<First>(values), values, rest...);
}

template <class X, int... Letters>
struct Entry : Base {
    static constexpr unsigned all = ((1U << Letters) | ...);
    static constexpr unsigned free = ((1U << Letters) ^ ...);
    static constexpr int dimension = dimension_of<X>;
    static_assert(2 * __builtin_popcount(all) - __builtin_popcount(free) == sizeof...(Letters),
                  "a letter stands once, or twice for a sum");

    struct Summand {
        SURI_FN constexpr auto at(Values values) const { return entry_of(*x, values, stencil::Letter<Letters>{}...); }
        SURI_FN constexpr auto added_to(auto sum, Values values) const { return sum + at(values); }

        X const* x;
    };

    SURI_FN constexpr auto at(Values values) const { return sum_over < all & ~free, dimension > (summand, values); }
    SURI_FN constexpr auto added_to(auto sum, Values values) const { return sum + at(values); }

    Summand summand;
};

template <class X>
struct Constant : Base {
    static constexpr unsigned free = 0;
    static constexpr int dimension = 0;

    SURI_FN constexpr X at(Values /*values*/) const { return x; }
    SURI_FN constexpr auto added_to(auto sum, Values /*values*/) const { return sum + x; }

    X x;
};

template <class X>
SURI_FN constexpr auto expression(X const& x) {
    if constexpr (Expression<X>)
        return x;
    else
        return Constant<decltype(value_of(x))>{{}, value_of(x)};
}

template <class X>
using ExpressionOf = decltype(expression(std::declval<X>()));

template <class A, class B>
constexpr int common_dimension() {
    static_assert(A::dimension == B::dimension || A::dimension == 0 || B::dimension == 0,
                  "these vectors and tensors differ in size");
    return greater(A::dimension, B::dimension);
}

template <class A, class B>
struct Product : Base {
    static constexpr unsigned free = A::free ^ B::free;
    static constexpr int dimension = common_dimension<A, B>();

    struct Summand {
        SURI_FN constexpr auto at(Values values) const {
            auto left = a.at(values);
            return left * b.at(values);
        }

        SURI_FN constexpr auto added_to(auto sum, Values values) const {
            auto left = a.at(values);
            return fused(left, b.at(values), sum);
        }

        A a;
        B b;
    };

    SURI_FN constexpr auto at(Values values) const {
        return sum_over < A::free & B::free, dimension > (summand, values);
    }

    SURI_FN constexpr auto added_to(auto sum, Values values) const {
        return sum_over < A::free & B::free, dimension > (summand, values, sum);
    }

    Summand summand;
};

template <class A, class B, bool Subtracts>
struct Sum : Base {
    static_assert(A::free == B::free, "the parts of a sum must have the same free letters");
    static constexpr unsigned free = A::free;
    static constexpr int dimension = common_dimension<A, B>();

    SURI_FN constexpr auto at(Values values) const {
        auto left = a.at(values);
        if constexpr (Subtracts)
            return left - b.at(values);
        else
            return b.added_to(left, values);
    }

    SURI_FN constexpr auto added_to(auto sum, Values values) const { return sum + at(values); }

    A a;
    B b;
};

/// With two letters this is Kronecker's delta, and with three it is Levi-Civita's symbol.
template <int... Letters>
struct Symbol : Base {
    static constexpr unsigned free = ((1U << Letters) | ...);
    static constexpr int dimension = sizeof...(Letters) == 3 ? 3 : 0;
    static_assert(__builtin_popcount(free) == sizeof...(Letters), "delta and epsilon take different letters");

    SURI_FN constexpr int at(Values values) const { return of(value_of<Letters>(values)...); }
    SURI_FN constexpr auto added_to(auto sum, Values values) const { return sum + at(values); }

private:
    SURI_FN static constexpr int of(int i, int j) { return i == j ? 1 : 0; }
    SURI_FN static constexpr int of(int i, int j, int k) { return (i - j) * (j - k) * (k - i) / 2; }
};

template <class Shape>
inline constexpr unsigned letters_of = 0;
template <int First>
inline constexpr unsigned letters_of<stencil::Letter<First>> = 1U << First;
template <int First, int Second>
inline constexpr unsigned letters_of<stencil::Symmetric<First, Second>> = (1U << First) ^ (1U << Second);

template <class... Shapes>
struct Build {
    SURI_FN static constexpr auto at(Expression auto const& x, Values values) { return x.at(values); }

    SURI_FN static constexpr auto of(Expression auto const& x, Values values) {
        using Result = decltype(x.at(values));
        if constexpr (Number<Result>)
            return at(x, values);
        else
            return evaluate<typename Result::Point, Build>(x, values);
    }
};

template <int First, class... Rest>
struct Build<stencil::Letter<First>, Rest...> {
    template <Expression X>
    SURI_FN static constexpr auto of(X const& x, Values values) {
        using Component = boost::mp11::mp_list<decltype(Build<Rest...>::of(x, 0))>;
        boost::mp11::mp_apply<stencil::Vector, boost::mp11::mp_repeat_c<Component, std::size_t{X::dimension}>> result{};
        for (int i = 0; i < X::dimension; ++i)
            result[i] = Build<Rest...>::of(x, with_value(values, First, i));
        return result;
    }
};

template <int First, int Second, class... Rest>
struct Build<stencil::Symmetric<First, Second>, Rest...> {
    template <Expression X>
    SURI_FN static constexpr auto of(X const& x, Values values) {
        constexpr int count = X::dimension * (X::dimension + 1) / 2;
        decltype(Build<Rest...>::of(x, 0)) parts[std::size_t{count}]{};
        for (int part = 0; part < count; ++part) {
            int const above = part - X::dimension; // This counts the entries above the diagonal: xy, xz and yz.
            int const i = above < 0 ? part : above / 2;
            int const j = above < 0 ? part : lesser(above + 1, 2);
            parts[part] = Build<Rest...>::of(x, with_value(with_value(values, First, i), Second, j));
        }
        if constexpr (X::dimension == 1)
            return stencil::Tensor{parts[0]};
        else if constexpr (X::dimension == 2)
            return stencil::Tensor{parts[0], parts[1], parts[2]};
        else
            return stencil::Tensor{parts[0], parts[1], parts[2], parts[3], parts[4], parts[5]};
    }
};

template <class... Shapes>
struct Builder {
    template <Expression X>
    SURI_FN constexpr auto operator()(X const& x) const {
        static_assert((letters_of<Shapes> + ... + 0) == X::free && (letters_of<Shapes> | ... | 0) == X::free,
                      "tensor needs each free letter of the expression once, and no other");
        static_assert(X::dimension > 0, "nothing in this expression tells how far its letters run");
        return Build<Shapes...>::of(x, 0);
    }
};

template <class A, class B>
    requires Combinable<A, B>
SURI_FN constexpr Product<ExpressionOf<A>, ExpressionOf<B>> operator*(A a, B b) {
    return {{}, {expression(a), expression(b)}};
}

template <class A, class B>
    requires Combinable<A, B>
SURI_FN constexpr Sum<ExpressionOf<A>, ExpressionOf<B>, false> operator+(A a, B b) {
    return {{}, expression(a), expression(b)};
}

template <class A, class B>
    requires Combinable<A, B>
SURI_FN constexpr Sum<ExpressionOf<A>, ExpressionOf<B>, true> operator-(A a, B b) {
    return {{}, expression(a), expression(b)};
}

SURI_FN constexpr auto operator-(Expression auto a) {
    return -1 * a;
}

/// Multiplies by the reciprocal, which is computed once.
SURI_FN constexpr auto operator/(Expression auto a, Scalar auto b) {
    return 1.0 / b * a;
}

} // namespace detail::indices

namespace stencil {

/// Implements `x(letters...)`. The result refers to `x`, so use it within the same statement.
template <detail::AnyCompound X, int... Letters>
SURI_FN constexpr detail::indices::Entry<X, Letters...> indexed(X const& x, Letter<Letters>... /*letters*/) {
    return {{}, {&x}};
}

/// Write `using namespace stencil::letters;` to use these.
namespace letters {
inline constexpr Letter<0> i;
inline constexpr Letter<1> j;
inline constexpr Letter<2> k;
inline constexpr Letter<3> l;
inline constexpr Letter<4> m;
inline constexpr Letter<5> n;
} // namespace letters

template <int First, int Second>
SURI_FN constexpr Symmetric<First, Second> sym(Letter<First>, Letter<Second>) {
    return {};
}

/// `delta` is Kronecker's symbol, and `epsilon` is Levi-Civita's.
template <int First, int Second>
SURI_FN constexpr detail::indices::Symbol<First, Second> delta(Letter<First>, Letter<Second>) {
    return {};
}

template <int First, int Second, int Third>
SURI_FN constexpr detail::indices::Symbol<First, Second, Third> epsilon(Letter<First>, Letter<Second>, Letter<Third>) {
    return {};
}

/// Returns the value of an expression that has no free letters.
template <detail::indices::Expression X>
SURI_FN constexpr auto scalar(X const& x) {
    static_assert(X::free == 0, "this expression has free letters; write tensor(letters)(expression)");
    return detail::indices::Build<>::of(x, 0);
}

/// `tensor(k, sym(i, j))(x)` returns the values of `x`, nested from the outside in: a `Vector` for each letter, and a
/// `Tensor` for each symmetric pair. For a symmetric pair, only the entries with i ≤ j are computed.
template <class... Shapes>
    requires((detail::indices::letters_of<Shapes> != 0) && ...)
SURI_FN constexpr detail::indices::Builder<Shapes...> tensor(Shapes... /*shapes*/) {
    return {};
}

} // namespace stencil
} // namespace suri
