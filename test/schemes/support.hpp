// Helpers for comparing fields with formulas.
#pragma once

#include "support/catch.hpp"
#include "support/model.hpp"

#include <algorithm>
#include <cmath>
#include <ostream>

namespace test {

using Cpu = suri::AccDefault;

/// Equals any number that is at most the tolerance away.
struct About {
    explicit About(double given) : value(given) {}

    About within(double distance) {
        tolerance = distance;
        return *this;
    }

    friend bool operator==(double found, About const& wanted) {
        return std::abs(found - wanted.value) <= wanted.tolerance;
    }
    friend std::ostream& operator<<(std::ostream& out, About const& wanted) {
        return out << wanted.value << " to within " << wanted.tolerance;
    }

    double value;
    double tolerance = 0;
};

/// Returns the largest difference between a field on one axis and a function.
double deviation(auto const& field, auto const& exact) {
    auto const x = st::coordinates(field, 0);
    double worst = 0;
    for (std::size_t i = 0; auto const value : st::gather(field)) {
        double const error = std::abs(value - exact(x[i++]));
        worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
    }
    return worst;
}

/// Returns the order at which an error falls from so many cells to twice as many.
double order_of(auto const& error_at, Index cells) {
    return std::log2(error_at(cells) / error_at(2 * cells));
}

/// The cells of this axis on [0, 1] grow threefold, and are not symmetric about either wall.
inline st::StretchedAxis graded(Index cells) {
    return st::stretched(st::Axis{.cells = cells}, [](double s) { return (s + s * s) / 2; });
}

inline st::StretchedAxis rough_axis() {
    return st::stretched({-1, -0.9, -0.5, -0.45, 0, 0.1, 0.7, 0.75, 1.25, 2});
}

} // namespace test
