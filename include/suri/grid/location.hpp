#pragma once

#include <suri/core/macros.hpp>

#include <cstdint>

namespace suri {
namespace stencil {

/// Where in a cell a value lies. Bit `a` is set if it lies on the cell's low side along axis `a`.
/// Fields lie on cells and faces; terms such as `ddy(Vx)` also reach the others.
enum class Location : std::uint8_t { cell, face_x, face_y, edge_z, face_z, edge_y, edge_x, node };

/// A location as an argument of `make_field`.
template <Location L>
struct At {};

inline constexpr At<Location::cell> cell;
inline constexpr At<Location::face_x> face_x;
inline constexpr At<Location::face_y> face_y;
inline constexpr At<Location::face_z> face_z;

} // namespace stencil

namespace detail {

/// The location of a number, which is the same everywhere.
inline constexpr auto anywhere = static_cast<stencil::Location>(8);

SURI_FN constexpr bool staggered(stencil::Location location, int axis) {
    return (static_cast<int>(location) >> axis & 1) != 0;
}

/// Half a cell along `axis` from `location`.
SURI_FN constexpr stencil::Location across(stencil::Location location, int axis) {
    return location == anywhere ? anywhere : static_cast<stencil::Location>(static_cast<int>(location) ^ (1 << axis));
}

} // namespace detail
} // namespace suri
