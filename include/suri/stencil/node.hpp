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
//   P::Integers                          whole numbers, one for each lane
//   P::compute<Op>(lanes...), P::compute_uniform<Op>(uniforms...), P::compute_whole<Op>(integers...)
//   P::to_lanes(integers), P::to_integers(lanes or uniform), P::to_slot(uniform)
//   point.read<Leaf>(slot, x, y, z), point.read_whole<Leaf>(slot), point.write<Rate>(slot, lanes), point.number(slot)
//   point.inverse_spacing<Axis, Power>(), point.position<Axis, Staggered>(offset)
//   point.index<Axis>(), point.step_number()
//   point.cache<Node>(numbers)           a place for that formula, if the point has such, and otherwise any number
//   point.cached<Node>(place, numbers, x, y, z)
//
// A slot is a place among a stage's arguments, with those that have members laid out flat.
#pragma once

#include <suri/stencil/operations.hpp>

namespace suri::detail::node {

template <int Numbers, bool Condition = false>
struct Traits {
    static constexpr int numbers = Numbers;
    static constexpr bool condition = Condition;
};

/// The slot of a member of a struct, array or vector. It is the term's one number and no part of its type, so that
/// members of one type stay of one type, and a loop can go through them. Inlining makes it a constant again.
inline constexpr int any_slot = -1;

template <class Leaf, int Slot>
struct Field : Traits<Slot == any_slot ? 1 : 0> {
    using Kind = Leaf;
    using Element = typename Leaf::Element;

    template <class P>
    SURI_FN static constexpr int slot([[maybe_unused]] typename P::Uniform const* own) {
        if constexpr (Slot == any_slot)
            return P::to_slot(*own);
        else
            return Slot;
    }

    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const* own, int x, int y, int z) {
        return point.template read<Leaf>(slot<P>(own), x, y, z);
    }
};

template <int Axis, bool Staggered>
struct Coordinate : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const*, int x, int y, int z) {
        return point.template position<Axis, Staggered>(Axis == 0 ? x : Axis == 1 ? y : z);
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
        auto const halves = static_cast<typename P::Uniform>(1.0 / (1 << Halvings));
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

/// `A`, which a sweep may compute once for each point and keep. Its first number is where.
template <class A>
struct Cached : Traits<1 + A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Uniform const* own, int x, int y, int z) {
        return point.template cached<A>(P::to_slot(*own), own + 1, x, y, z);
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
