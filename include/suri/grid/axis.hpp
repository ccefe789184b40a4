// One axis of a grid.
#pragma once

#include <suri/core/integer.hpp>

namespace suri {
namespace stencil {

/// An axis has `cells` equal cells on [origin, origin + length], between two walls unless it is periodic. Cell i is
/// centred at `origin + (i + ½) h`, and face i is its low side.
struct Axis {
    Index cells = 0;
    double length = 1;
    double origin = 0;
    bool periodic = false;
};

} // namespace stencil

namespace detail {

inline char const* axis_name(int axis) {
    return axis == 0 ? "x" : axis == 1 ? "y" : "z";
}

inline double spacing(stencil::Axis const& axis) {
    return axis.length / static_cast<double>(greater(axis.cells, 1));
}

} // namespace detail
} // namespace suri
