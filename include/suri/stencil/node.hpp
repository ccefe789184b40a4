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

template <int Value>
struct Constant : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P&, typename P::Uniform const*, int, int, int) {
        return typename P::Lanes(Value);
    }
};

/// The factor that means and derivatives leave: 2^-Halvings, over the spacings to the powers X, Y and Z.
template <int Halvings, int X = 0, int Y = 0, int Z = 0>
struct Scale : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const*, int, int, int) {
        typename P::Uniform const halves(1.0 / (1 << Halvings));
        return typename P::Lanes(over<2, Z>(point, over<1, Y>(point, over<0, X>(point, halves))));
    }

private:
    template <int Axis, int Power, class P>
    SURI_FN static constexpr auto over([[maybe_unused]] P& point, typename P::Uniform factor) {
        if constexpr (Power == 0)
            return factor;
        else if constexpr (Halvings == 0 && Power == X + Y + Z)
            return point.template inverse_spacing<Axis, Power>();
        else
            return P::template compute_uniform<op::Multiply>(factor, point.template inverse_spacing<Axis, Power>());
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
        auto a = A::at(point, own, x, y, z);
        return P::template compute<Op>(a, B::at(point, own + A::numbers, x, y, z));
    }
};

template <class Op, class A, class B, class C>
struct Apply<Op, A, B, C> : Traits<A::numbers + B::numbers + C::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const* own, int x, int y, int z) {
        auto a = A::at(point, own, x, y, z);
        auto b = B::at(point, own + A::numbers, x, y, z);
        return P::template compute<Op>(a, b, C::at(point, own + A::numbers + B::numbers, x, y, z));
    }
};

template <class A, class B>
using Product = Apply<op::Multiply, A, B>;

} // namespace suri::detail::node
