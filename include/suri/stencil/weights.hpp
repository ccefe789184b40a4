// The coefficients of finite differences, from their closed forms. A table has
//
//   weights       of successive points, centred on the result: an even count moves it by half a cell
//   derivative    the power of the spacing that their sum is divided by
#pragma once

#include <suri/core/concepts.hpp>

#include <array>

namespace suri {
namespace stencil {

/// A user's own table: a type with `static constexpr double weights[]` and `static constexpr int derivative`.
template <class T>
concept WeightTable = requires {
    { T::weights[0] } -> std::convertible_to<double>;
    requires T::derivative >= 0 && T::derivative <= 4;
};

/// The orders of accuracy that operators have.
template <int Order>
concept EvenOrder = Order >= 2 && Order <= 12 && Order % 2 == 0;

} // namespace stencil

namespace detail::table {

constexpr double factorial(int n) {
    return n <= 1 ? 1 : n * factorial(n - 1);
}

constexpr double binomial(int n, int k) {
    return factorial(n) / (factorial(k) * factorial(n - k));
}

constexpr double alternating(int k) {
    return k % 2 == 0 ? 1 : -1;
}

/// `weight(k)` is that of the k-th point above the centre, from 1; those below have `parity` times as much.
template <int Count>
constexpr auto mirrored(double parity, double centre, auto weight) {
    std::array<double, std::size_t{Count}> weights{};
    weights[Count / 2] = centre;
    for (int k = 1; k <= Count / 2; ++k) {
        weights[std::size_t{(Count - 1) / 2} + static_cast<std::size_t>(k)] = weight(k);
        weights[static_cast<std::size_t>(Count / 2 - k)] = parity * weight(k);
    }
    return weights;
}

/// Of the points at ±(k − ½), among 2m, for the value half way.
constexpr double midpoint_weight(int m, int k) {
    double numerator = 1;
    double denominator = 2;
    for (int j = 1; j <= m; ++j) {
        numerator *= j == k ? 1 : (2 * j - 1) * (2 * j - 1);
        denominator *= j == k ? 1 : (2 * j - 1) * (2 * j - 1) - (2 * k - 1) * (2 * k - 1);
    }
    return numerator / denominator;
}

/// Of the points at ±k, among 2m + 1, for the `derivative`-th derivative, the first or the second.
constexpr double centred_weight(int m, int k, int derivative) {
    return -alternating(k) * derivative * binomial(2 * m, m + k) / (binomial(2 * m, m) * (derivative == 1 ? k : k * k));
}

template <int Order>
struct Mean {
    static constexpr int derivative = 0;
    static constexpr auto weights = mirrored<Order>(1, 0, [](int k) { return midpoint_weight(Order / 2, k); });
};

template <int Order>
struct Staggered {
    static constexpr int derivative = 1;
    static constexpr auto weights =
        mirrored<Order>(-1, 0, [](int k) { return midpoint_weight(Order / 2, k) / (k - 0.5); });
};

template <int Order>
struct Centred {
    static constexpr int derivative = 1;
    static constexpr auto weights = mirrored<Order + 1>(-1, 0, [](int k) { return centred_weight(Order / 2, k, 1); });
};

/// Its centre weight is left out: `Differences` subtracts the centre from each point, so a constant gives exactly zero.
template <int Order>
struct Second {
    using Differences = void;
    static constexpr int derivative = 2;
    static constexpr auto weights = mirrored<Order + 1>(1, 0, [](int k) { return centred_weight(Order / 2, k, 2); });
};

/// The undivided difference of order 2R, with the sign that damps, over `divisor` and the spacing.
template <int R>
constexpr auto damping(double divisor) {
    return mirrored<2 * R + 1>(1, 0, [=](int k) { return -alternating(k) * binomial(2 * R, R + k) / divisor; });
}

/// Kreiss and Oliger's, for a scheme of this order.
template <int Order>
struct Dissipation {
    using Differences = void;
    static constexpr int derivative = 1;
    static constexpr auto weights = damping<Order / 2 + 1>(1 << (Order + 2));
};

/// What the centred derivative of the next order differs by from the one of this odd order that leans upwind.
template <int Order, int R = (Order + 1) / 2>
struct Bias {
    using Differences = void;
    static constexpr int derivative = 1;
    static constexpr auto weights = damping<R>(R * binomial(2 * R, R));
};

} // namespace detail::table
} // namespace suri
