#pragma once

#include <suri/core/error.hpp>

namespace suri {
namespace stencil {

/// `cells` equal cells on [origin, origin + length], between two walls unless the axis is periodic.
/// Cell i is centred at `origin + (i + ½) h`, and face i is its low side.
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

SURI_COLD inline void check_axis(int index, stencil::Axis const& axis) {
    char const* const name = axis_name(index);
    if (axis.cells < 0)
        fail("make_grid: axis ", name, " has ", axis.cells, " cells; cells must be 0 or more");
    if (!__builtin_isfinite(axis.length) || spacing(axis) <= 0)
        fail("make_grid: axis ", name, " has length ", axis.length, "; length must be finite and above 0");
    if (!__builtin_isfinite(axis.origin + axis.length))
        fail("make_grid: axis ", name, " has origin ", axis.origin, "; origin must be finite");
}

} // namespace detail
} // namespace suri
