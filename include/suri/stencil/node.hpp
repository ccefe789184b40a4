// A term's formula is a tree of these types. It holds no data: the numbers in a formula lie in one flat array, in the
// order of the leaves. A term of any size is thus a pointer and a few scalars, which g++ keeps in registers.
//
//   Node::numbers                        how many of the array are its own
//   Node::condition                      whether it yields truth values
//   Node::at(point, numbers, x, y, z)    its lanes, at that offset from the point
//
// A point is where a stencil is evaluated, and decides what its numbers are:
//
//   P::rank
//   P::Uniform, P::Lanes, P::Condition   a number that is the same everywhere; one that is not; a truth value
//   P::compute<Op>(lanes...), P::compute_uniform<Op>(uniforms...)
//   point.read<Argument>(x, y, z), point.write<Argument>(lanes), point.number<Argument>()
//   point.inverse_spacing<Axis, Power>()
#pragma once

#include <suri/stencil/operations.hpp>

namespace suri::detail::node {

template <int Numbers, bool Condition = false>
struct Traits {
    static constexpr int numbers = Numbers;
    static constexpr bool condition = Condition;
};

template <int Argument>
struct Field : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const*, int x, int y, int z) {
        return point.template read<Argument>(x, y, z);
    }
};

struct Uniform : Traits<1> {
    template <class P>
    SURI_FN static constexpr auto at(P&, typename P::Uniform const* own, int, int, int) {
        return typename P::Lanes(*own);
    }
};

template <int Numerator, int Denominator = 1>
struct Ratio : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P&, typename P::Uniform const*, int, int, int) {
        return typename P::Lanes(static_cast<double>(Numerator) / Denominator);
    }
};

template <int Axis, int Power>
struct InverseSpacing : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const*, int, int, int) {
        return typename P::Lanes(point.template inverse_spacing<Axis, Power>());
    }
};

/// `A`, `Steps` points further along `Axis`.
template <int Axis, int Steps, class A>
struct Shift : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const* own, int x, int y, int z) {
        return A::at(point, own, x + (Axis == 0) * Steps, y + (Axis == 1) * Steps, z + (Axis == 2) * Steps);
    }
};

/// `Op` on shifts of one formula, which share its numbers, and on constants.
template <class Op, class First, class... Others>
struct Neighbours : Traits<First::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const* own, int x, int y, int z) {
        return P::template compute<Op>(First::at(point, own, x, y, z), Others::at(point, own, x, y, z)...);
    }
};

template <class Op, class... Operands>
struct Apply;

template <class Op, class A>
struct Apply<Op, A> : Traits<A::numbers, Op::yields_condition> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const* own, int x, int y, int z) {
        return P::template compute<Op>(A::at(point, own, x, y, z));
    }
};

template <class Op, class A, class B>
struct Apply<Op, A, B> : Traits<A::numbers + B::numbers, Op::yields_condition> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const* own, int x, int y, int z) {
        auto const a = A::at(point, own, x, y, z);
        return P::template compute<Op>(a, B::at(point, own + A::numbers, x, y, z));
    }
};

template <class Op, class A, class B, class C>
struct Apply<Op, A, B, C> : Traits<A::numbers + B::numbers + C::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const* own, int x, int y, int z) {
        auto const a = A::at(point, own, x, y, z);
        auto const b = B::at(point, own + A::numbers, x, y, z);
        return P::template compute<Op>(a, b, C::at(point, own + A::numbers + B::numbers, x, y, z));
    }
};

template <class A, class B>
using Product = Apply<op::Multiply, A, B>;

/// A sum or difference absorbs a product among its operands; of two, the right one.
template <class Op, class... Operands>
struct Fuse : std::type_identity<Apply<Op, Operands...>> {};

template <class Op>
concept Additive = std::same_as<Op, op::Add> || std::same_as<Op, op::Subtract>;

template <class Node>
inline constexpr bool is_product = false;

template <class A, class B>
inline constexpr bool is_product<Product<A, B>> = true;

template <Additive Op, class A, class B, class C>
struct Fuse<Op, A, Product<B, C>>
    : std::type_identity<Apply<std::conditional_t<std::same_as<Op, op::Add>, op::AddMul, op::SubtractMul>, A, B, C>> {};

template <Additive Op, class A, class B, class C>
    requires(!is_product<C>)
struct Fuse<Op, Product<A, B>, C>
    : std::type_identity<Apply<std::conditional_t<std::same_as<Op, op::Add>, op::MulAdd, op::MulSubtract>, A, B, C>> {};

} // namespace suri::detail::node
