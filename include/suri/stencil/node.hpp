// The node types of a term's formula. A formula is a tree of types and holds no data: its loop invariants lie in one
// flat array, in the order of the leaves. A term of any size is thus a pointer and a few numbers, which g++ keeps in
// registers. Every node has these members:
//
//   numbers                          This many entries of the array belong to the node and its operands.
//   condition                        This says whether the node yields truth values.
//   at(point, invariants, x, y, z)   This returns the node's SIMD value at that offset from the point.
//
// The point is a `StencilPoint`, as analysis/point_concept.hpp defines it.
#pragma once

#include <suri/stencil/operations.hpp>

namespace suri::detail::node {

template <int Numbers, bool Condition = false>
struct Traits {
    static constexpr int numbers = Numbers;
    static constexpr bool condition = Condition;
};

/// A member of a struct, array or vector has this in place of its slot. The real slot is the term's only number and is
/// no part of its type, so members of one type give terms of one type, and a loop can go through them. Inlining makes
/// the slot a constant again.
inline constexpr int any_slot = -1;

template <class Leaf, int Slot>
struct Field : Traits<Slot == any_slot ? 1 : 0> {
    using Kind = Leaf;
    using Element = typename Leaf::Element;

    template <class P>
    SURI_FN static constexpr int slot([[maybe_unused]] typename P::Invariant const* invariants) {
        if constexpr (Slot == any_slot)
            return P::to_slot(*invariants);
        else
            return Slot;
    }

    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return point.template read<Leaf>(slot<P>(invariants), x, y, z);
    }
};

template <int Axis, bool Staggered>
struct Coordinate : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const*, int x, int y, int z) {
        return point.template position<Axis, Staggered>(Axis == 0 ? x : Axis == 1 ? y : z);
    }
};

struct Invariant : Traits<1> {
    template <class P>
    SURI_FN static constexpr auto at(P&, typename P::Invariant const* invariants, int, int, int) {
        return typename P::Simd(*invariants);
    }
};

template <int Value>
struct Constant : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P&, typename P::Invariant const*, int, int, int) {
        return typename P::Simd(Value);
    }
};

/// Means and derivatives leave this factor: 2^-Halvings, divided by the spacings to the powers X, Y and Z.
template <int Halvings, int X = 0, int Y = 0, int Z = 0>
struct Scale : Traits<0> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const*, int, int, int) {
        auto const halves = static_cast<typename P::Invariant>(1.0 / (1 << Halvings));
        return typename P::Simd(over<2, Z>(point, over<1, Y>(point, over<0, X>(point, halves))));
    }

private:
    template <int Axis, int Power, class P>
    SURI_FN static constexpr auto over([[maybe_unused]] P& point, typename P::Invariant factor) {
        if constexpr (Power == 0)
            return factor;
        else if constexpr (Halvings == 0 && Power == X + Y + Z)
            return point.template inverse_spacing<Axis, Power>();
        else
            return P::template compute_invariant<Opcode::multiply>(factor,
                                                                   point.template inverse_spacing<Axis, Power>());
    }
};

/// A sweep may compute `A` once for each point and keep the result. The node's first number is its index in the cache.
template <class A>
struct Cached : Traits<1 + A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return point.template cached<A>(P::to_slot(*invariants), invariants + 1, x, y, z);
    }
};

/// Evaluates `A` at `Steps` points further along `Axis`.
template <int Axis, int Steps, class A>
struct Shift : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return A::at(point, invariants, x + (Axis == 0) * Steps, y + (Axis == 1) * Steps, z + (Axis == 2) * Steps);
    }
};

/// Applies `Op` to constants and to shifts of one formula. The shifts share that formula's numbers.
template <Opcode Op, class First, class... Others>
struct Neighbours : Traits<First::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return P::template compute<Op>(First::at(point, invariants, x, y, z),
                                       Others::at(point, invariants, x, y, z)...);
    }
};

template <Opcode Op, class... Operands>
struct Apply;

template <Opcode Op, class A>
struct Apply<Op, A> : Traits<A::numbers, yields_condition<Op>> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return P::template compute<Op>(A::at(point, invariants, x, y, z));
    }
};

template <Opcode Op, class A, class B>
struct Apply<Op, A, B> : Traits<A::numbers + B::numbers, yields_condition<Op>> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        auto a = A::at(point, invariants, x, y, z);
        return P::template compute<Op>(a, B::at(point, invariants + A::numbers, x, y, z));
    }
};

template <Opcode Op, class A, class B, class C>
struct Apply<Op, A, B, C> : Traits<A::numbers + B::numbers + C::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        auto a = A::at(point, invariants, x, y, z);
        auto b = B::at(point, invariants + A::numbers, x, y, z);
        return P::template compute<Op>(a, b, C::at(point, invariants + A::numbers + B::numbers, x, y, z));
    }
};

template <class A, class B>
using Product = Apply<Opcode::multiply, A, B>;

} // namespace suri::detail::node
