// The nodes that apply a table of finite-difference weights to another formula.
#pragma once

#include <suri/stencil/node.hpp>
#include <suri/stencil/weights.hpp>

#include <utility>

namespace suri::detail::node {

template <class Table>
struct Shape {
    static constexpr int count = static_cast<int>(std::size(Table::weights));
    static constexpr bool of_differences = requires { typename Table::Differences; };

    template <int Nth>
    static constexpr double weight = Table::weights[std::size_t{Nth}];

    static constexpr bool has_parity(double sign) {
        for (std::size_t i = 0; i < std::size_t{count}; ++i)
            if (Table::weights[i] != sign * Table::weights[count - 1 - i])
                return false;
        return true;
    }

    /// This is 1 for symmetric weights, -1 for antisymmetric weights, and otherwise 0. Two points that share a weight
    /// are added or subtracted before they are multiplied.
    static constexpr int parity = has_parity(1) ? 1 : has_parity(-1) ? -1 : 0;

    /// The sum has this many products. They are taken from the last weight down, so the smallest mostly come first.
    static constexpr int products = parity == 0 ? count : parity > 0 && !of_differences ? (count + 1) / 2 : count / 2;
};

template <class P, class Simd>
SURI_FN constexpr Simd add_product(bool first, Simd sum, double weight, Simd lanes) {
    Simd const factor(weight);
    return first ? P::template compute<Opcode::multiply>(factor, lanes)
                 : P::template compute<Opcode::add_mul>(sum, factor, lanes);
}

/// Sums the weights times `A`, at successive points along `Axis` from the offset `First` on.
template <class Table, int Axis, int First, class A>
struct Weighted : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return total(point, invariants, x, y, z, std::make_integer_sequence<int, Shape<Table>::products>{});
    }

private:
    using S = Shape<Table>;

    template <class P, int... K>
    SURI_FN static constexpr auto total(P& point, typename P::Invariant const* invariants, int x, int y, int z,
                                        std::integer_sequence<int, K...>) {
        typename P::Simd sum{};
        ((sum = S::template weight<S::count - 1 - K> == 0
                    ? sum
                    : add_product<P>(K == 0, sum, S::template weight<S::count - 1 - K>,
                                     operand(point, invariants, x, y, z, S::count - 1 - K, K))),
         ...);
        return sum;
    }

    template <class P>
    SURI_FN static constexpr auto operand(P& point, typename P::Invariant const* invariants, int x, int y, int z,
                                          int high, int low) {
        auto const above = along(point, invariants, x, y, z, high);
        if (S::parity == 0 || high == low)
            return above;
        auto const below = along(point, invariants, x, y, z, low);
        if constexpr (S::parity < 0)
            return P::template compute<Opcode::subtract>(above, below);
        else if constexpr (S::of_differences)
            return P::template compute<Opcode::add_mul>(P::template compute<Opcode::add>(above, below),
                                                        typename P::Simd(-2), A::at(point, invariants, x, y, z));
        else
            return P::template compute<Opcode::add>(above, below);
    }

    template <class P>
    SURI_FN static constexpr auto along(P& point, typename P::Invariant const* invariants, int x, int y, int z, int i) {
        return A::at(point, invariants, x + (Axis == 0) * (First + i), y + (Axis == 1) * (First + i),
                     z + (Axis == 2) * (First + i));
    }
};

/// Computes four times a mixed derivative, as the difference of the second derivatives along the two diagonals. It
/// reads 2 × `Order` points, where one derivative after the other would read `Order`².
template <int Order, int First, int Second, class A>
struct Diagonals : Traits<A::numbers> {
    template <class P>
    SURI_FN static constexpr auto at(P& point, typename P::Invariant const* invariants, int x, int y, int z) {
        return total(point, invariants, x, y, z, std::make_integer_sequence<int, Order / 2>{});
    }

private:
    template <class P, int... K>
    SURI_FN static constexpr auto total(P& point, typename P::Invariant const* invariants, int x, int y, int z,
                                        std::integer_sequence<int, K...>) {
        typename P::Simd sum{};
        ((sum = add_product<P>(
              K == 0, sum, Shape<table::Second<Order>>::template weight<K>,
              P::template compute<Opcode::subtract>(across(point, invariants, x, y, z, Order / 2 - K, Order / 2 - K),
                                                    across(point, invariants, x, y, z, Order / 2 - K, K - Order / 2)))),
         ...);
        return sum;
    }

    /// Returns the difference between the offsets `i` and `-i` along the first axis, at the offset `j` along the
    /// second.
    template <class P>
    SURI_FN static constexpr auto across(P& point, typename P::Invariant const* invariants, int x, int y, int z, int i,
                                         int j) {
        y += (Second == 1) * j;
        z += (Second == 2) * j;
        auto const ahead = A::at(point, invariants, x + (First == 0) * i, y + (First == 1) * i, z);
        return P::template compute<Opcode::subtract>(
            ahead, A::at(point, invariants, x - (First == 0) * i, y - (First == 1) * i, z));
    }
};

} // namespace suri::detail::node
