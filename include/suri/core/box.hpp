#pragma once

#include <suri/core/vec.hpp>

namespace suri {

/// A box holds the points with `lo <= position < hi` on every axis.
template <int N>
struct Box {
    Vec<N> lo{};
    Vec<N> hi{};

    SURI_FN constexpr Vec<N> extents() const { return max(hi - lo, Vec<N>{}); }
    SURI_FN constexpr bool empty() const { return detail::holds_nothing(hi - lo); }

    SURI_FN constexpr bool contains(Vec<N> const& point) const {
        for (int axis = 0; axis < N; ++axis)
            if (point[axis] < lo[axis] || point[axis] >= hi[axis])
                return false;
        return true;
    }

    SURI_FN friend constexpr bool operator==(Box const& a, Box const& b) { return a.lo == b.lo && a.hi == b.hi; }
};

/// Returns the points that lie in both boxes.
template <int N>
SURI_FN constexpr Box<N> intersection(Box<N> const& a, Box<N> const& b) {
    return {max(a.lo, b.lo), min(a.hi, b.hi)};
}

/// Returns the smallest box that holds the points of both boxes.
template <int N>
SURI_FN constexpr Box<N> hull(Box<N> const& a, Box<N> const& b) {
    if (a.empty())
        return b;
    if (b.empty())
        return a;
    return {min(a.lo, b.lo), max(a.hi, b.hi)};
}

} // namespace suri
