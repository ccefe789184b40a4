// The kinds of operand in a stencil. Users take them as `auto` and never name these types.
#pragma once

#include <suri/grid/location.hpp>
#include <suri/grid/vector.hpp>
#include <suri/stencil/mistakes.hpp>
#include <suri/stencil/node.hpp>

namespace suri {
namespace detail {

template <class P>
concept KeepsCalls = requires { P::keeps_calls; };

/// Returns `Part::at(args...)`. The call is inlined unless the point sets `keeps_calls`.
template <class P, class Part, class... Args>
SURI_FN constexpr auto evaluate(Args&&... args) {
    if constexpr (KeepsCalls<P>)
        return P::template out_of_line<Part>(args...);
    else
        return Part::at(args...);
}

/// Gives `if (T > 0)` and `std::sqrt(T)` an error that says what to write.
template <class P>
struct NoPlainNumber {
    /// A compiler looks at `noexcept` as soon as it chooses a function, so this error comes before any about the two
    /// sides of a `?:`.
    SURI_FN constexpr explicit operator bool() const noexcept(!is_reported<BranchOnValue, P>) { return false; }

    /// Each function of `std` has an overload for this type. Generic code that asks whether a term converts to a double
    /// must still hear that it does not.
    template <std::same_as<long double> Widest>
    SURI_FN constexpr operator Widest() const {
        return is_reported<UsedAsPlainNumber, P>;
    }
};

} // namespace detail

namespace stencil {

/// A value is a number at the present point, which is computed once. It has no location and no neighbours.
template <class P, bool Condition = false>
struct Value : detail::NoPlainNumber<P> {
    using Point = P;
    using Simd = std::conditional_t<Condition, typename P::Condition, typename P::Simd>;
    static constexpr bool condition = Condition;

    /// Makes zero, or false.
    constexpr Value() = default;
    SURI_FN constexpr explicit Value(Simd given) : lanes(given) {}

    /// Allows `auto sum = T(); sum = 0;`.
    template <class Other>
    SURI_FN constexpr Value& operator=(Other other) &;
    constexpr Value& operator=(Value const&) & = default;
    constexpr Value(Value const&) = default;

    /// Gives `T(0, 0) = x` an error that says what to write.
    template <class Other>
    SURI_FN constexpr Value& operator=(Other /*other*/) && {
        static_cast<void>(detail::is_reported<detail::AssignedToTerm, P>);
        return *this;
    }

    Simd lanes{};
};

/// Holds a 64-bit integer at the present point: an index, a step number, or the result of `whole`. These compute as
/// integers with each other and with integer literals. With any other operand, they convert to values.
template <class P>
struct Whole : detail::NoPlainNumber<P> {
    using Point = P;

    SURI_FN constexpr explicit Whole(typename P::Integers given) : lanes(given) {}

    typename P::Integers lanes;
};

/// A term is a formula that lies at `L` and can be evaluated at any offset. Fields and numbers reach a stencil as
/// terms.
template <class P, Location L, class Node>
struct Term : detail::NoPlainNumber<P> {
    using Point = P;
    using Formula = Node;
    static constexpr Location location = L;
    static constexpr bool condition = Node::condition;

    SURI_FN constexpr explicit Term(P* at) : point(at) {}

    /// Returns the value at these offsets from the present point, one for each axis. With no offsets, it returns the
    /// value at the present point.
    template <class... Offsets>
        requires((Integer<Offsets> || std::derived_from<Offsets, detail::NoPlainNumber<P>>) && ...)
    SURI_FN constexpr Value<P, condition> operator()([[maybe_unused]] Offsets... offsets) const {
        static_assert(sizeof...(Offsets) == 0 || sizeof...(Offsets) == P::rank,
                      "give one offset for each axis of the grid, or none");
        if constexpr ((Integer<Offsets> && ...))
            return at(static_cast<int>(offsets)...);
        else
            return at(detail::is_reported<detail::OffsetFromData, P>);
    }

    template <class Other>
        requires(!std::same_as<Other, Term> && !std::is_base_of_v<Term, Other>)
    SURI_FN constexpr Term& operator=(Other const& /*other*/) {
        static_cast<void>(detail::is_reported<detail::AssignedToTerm, P>);
        return *this;
    }

    P* point;
    typename P::Invariant numbers[Node::numbers > 0 ? static_cast<std::size_t>(Node::numbers) : 1]{};

private:
    SURI_FN constexpr Value<P, condition> at(int x = 0, int y = 0, int z = 0) const {
        return Value<P, condition>(detail::evaluate<P, Node>(*point, numbers, x, y, z));
    }
};

} // namespace stencil

namespace detail {

template <class X>
inline constexpr bool is_term = false;
template <class P, stencil::Location L, class Node>
inline constexpr bool is_term<stencil::Term<P, L, Node>> = true;

template <class X>
inline constexpr bool is_value = false;
template <class P, bool Condition>
inline constexpr bool is_value<stencil::Value<P, Condition>> = true;

template <class X>
inline constexpr bool is_integer = false;
template <class P>
inline constexpr bool is_integer<stencil::Whole<P>> = true;

template <class X>
inline constexpr bool is_operand = is_term<X> || is_value<X> || is_integer<X> || Number<X>;
template <class... Xs>
inline constexpr bool is_operand<stencil::Vector<Xs...>> = (is_operand<Xs> && ...);
template <class... Xs>
inline constexpr bool is_operand<stencil::Tensor<Xs...>> = (is_operand<Xs> && ...);

/// Operands are terms, values, integers, literals, and vectors and tensors of them. At least one must not be a literal.
template <class... Xs>
concept Operands = (is_operand<Xs> && ...) && !(Number<Xs> && ...);

/// Gives any kind of operand the traits that a term has.
template <class X>
struct Operand {
    using Formula = node::Invariant;
    static constexpr auto location = anywhere;
    static constexpr bool condition = false;
};

template <class P, bool Condition>
struct Operand<stencil::Value<P, Condition>> {
    using Formula = void;
    static constexpr auto location = anywhere;
    static constexpr bool condition = Condition;
};

template <class P>
struct Operand<stencil::Whole<P>> : Operand<stencil::Value<P>> {};

template <class P, stencil::Location L, class Node>
struct Operand<stencil::Term<P, L, Node>> {
    using Formula = Node;
    static constexpr auto location = L;
    static constexpr bool condition = Node::condition;
};

/// Returns the operand's SIMD value at the present point.
template <class P, class X>
SURI_FN constexpr auto simd_value_of(X const& x) {
    if constexpr (is_value<X>)
        return x.lanes;
    else if constexpr (is_integer<X>)
        return P::to_simd(x.lanes);
    else if constexpr (is_term<X>)
        return evaluate<P, typename X::Formula>(*x.point, x.numbers, 0, 0, 0);
    else
        return typename P::Simd(x);
}

} // namespace detail

template <class P, bool Condition>
template <class Other>
SURI_FN constexpr stencil::Value<P, Condition>& stencil::Value<P, Condition>::operator=(Other other) & {
    static_assert(!Condition || detail::Operand<Other>::condition,
                  "a condition is no number, and a number no condition; write a != 0");
    lanes = detail::simd_value_of<P>(other);
    return *this;
}

} // namespace suri
