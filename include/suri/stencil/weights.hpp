// The coefficients of finite differences, from their closed forms. A table has these members:
//
//   weights      These apply to successive points, centred on the result. An even count moves it by half a cell.
//   derivative   The weighted sum is divided by this power of the spacing.
#pragma once

#include <suri/core/concepts.hpp>

#include <array>

namespace suri {
namespace stencil {

/// A user's table is a type with `static constexpr double weights[]` and `static constexpr int derivative`.
template <class T>
concept WeightTable = requires {
    { T::weights[0] } -> std::convertible_to<double>;
    requires T::derivative >= 0 && T::derivative <= 4;
};

/// Operators have these orders of accuracy.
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

/// `weight(k)` is the weight of the k-th point above the centre, counted from 1. The k-th point below the centre has
/// `parity` times that weight.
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

/// Returns the weight of the points at ±(k − ½) when 2m points are interpolated to their midpoint.
constexpr double midpoint_weight(int m, int k) {
    double numerator = 1;
    double denominator = 2;
    for (int j = 1; j <= m; ++j) {
        numerator *= j == k ? 1 : (2 * j - 1) * (2 * j - 1);
        denominator *= j == k ? 1 : (2 * j - 1) * (2 * j - 1) - (2 * k - 1) * (2 * k - 1);
    }
    return numerator / denominator;
}

/// Returns the weight of the point at +k in a centred difference of 2m + 1 points. `derivative` is 1 or 2.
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

/// The centre weight is left out. `Differences` asks for the centre to be subtracted from each point instead, so a
/// constant field gives exactly zero.
template <int Order>
struct Second {
    using Differences = void;
    static constexpr int derivative = 2;
    static constexpr auto weights = mirrored<Order + 1>(1, 0, [](int k) { return centred_weight(Order / 2, k, 2); });
};

/// Returns the weights of the undivided difference of order 2R, with the sign that damps, divided by `divisor`.
template <int R>
constexpr auto damping(double divisor) {
    return mirrored<2 * R + 1>(1, 0, [=](int k) { return -alternating(k) * binomial(2 * R, R + k) / divisor; });
}

/// These weights give Kreiss and Oliger's dissipation for a scheme of this order.
template <int Order>
struct Dissipation {
    using Differences = void;
    static constexpr int derivative = 1;
    static constexpr auto weights = damping<Order / 2 + 1>(1 << (Order + 2));
};

/// These weights give the difference between the centred derivative of order `Order` + 1 and the upwind derivative of
/// the odd order `Order`.
template <int Order, int R = (Order + 1) / 2>
struct UpwindBias {
    using Differences = void;
    static constexpr int derivative = 1;
    static constexpr auto weights = damping<R>(R * binomial(2 * R, R));
};

} // namespace detail::table
} // namespace suri
