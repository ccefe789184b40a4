// The places in a cell at which a field's values can lie.
#pragma once

#include <suri/core/macros.hpp>

#include <cstdint>

namespace suri {
namespace stencil {

/// Says where in a cell a value lies. Bit `a` is set if it lies on the cell's low side along axis `a`. Bit `3 + a` is
/// set if it is the same all along that axis, as profiles, slabs and numbers are. On two axes, the nodes are `edge_z`.
enum class Location : std::uint8_t { cell, face_x, face_y, edge_z, face_z, edge_y, edge_x, node };

/// Passes a location as an argument.
template <Location L>
struct At {};

} // namespace stencil

namespace detail {

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): a location is a set of bits
SURI_FN constexpr stencil::Location location_of(int bits) {
    return static_cast<stencil::Location>(bits);
}
// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

SURI_FN constexpr int bits_of(stencil::Location location) {
    return static_cast<int>(location);
}

/// This is the location of a number, which is the same everywhere.
inline constexpr auto anywhere = location_of(0b111'000);

SURI_FN constexpr bool staggered(stencil::Location location, int axis) {
    return (bits_of(location) >> axis & 1) != 0;
}

/// Says whether values at `location` vary along `axis`.
SURI_FN constexpr bool spans(stencil::Location location, int axis) {
    return (bits_of(location) >> (3 + axis) & 1) == 0;
}

SURI_FN constexpr bool spans_all(stencil::Location location) {
    return bits_of(location) < 8;
}

/// Returns the location that lies half a cell along `axis` from `location`.
SURI_FN constexpr stencil::Location across(stencil::Location location, int axis) {
    return spans(location, axis) ? location_of(bits_of(location) ^ (1 << axis)) : location;
}

/// Returns the location of a profile along one axis. Even on a grid of one axis, every rank holds all of it.
SURI_FN constexpr stencil::Location profile_along(int axis, bool on_faces) {
    return location_of((7 - (1 << axis)) << 3 | (on_faces ? 1 << axis : 0));
}

/// Returns what `L` means on a grid of `N` axes.
template <int N, stencil::Location L>
constexpr stencil::Location on_axes() {
    constexpr int axes = (1 << N) - 1;
    constexpr int needed = L == stencil::Location::node ? 0 : spans_all(L) ? bits_of(L) : ~bits_of(L) >> 3 & 7;
    static_assert((needed & ~axes) == 0, "the grid has no such axis: face_y, edge_z and along_y need two axes, and the "
                                         "others that involve z three");
    return location_of(bits_of(L) & (axes | axes << 3));
}

/// Names the cell centres of only those axes that have a bit in `Axes`.
template <int Axes>
struct Along : stencil::At<location_of((7 - Axes) << 3)> {
    /// Names other points of these axes, as in `along_x(face_x)`.
    template <stencil::Location L>
    constexpr auto operator()(stencil::At<L> /*location*/) const {
        return stencil::At<location_of((7 - Axes) << 3 | (bits_of(L) & Axes))>{};
    }
};

} // namespace detail

namespace stencil {

inline constexpr At<Location::cell> cell;
inline constexpr At<Location::face_x> face_x;
inline constexpr At<Location::face_y> face_y;
inline constexpr At<Location::face_z> face_z;
/// An edge is named for the axis that it runs along.
inline constexpr At<Location::edge_x> edge_x;
inline constexpr At<Location::edge_y> edge_y;
inline constexpr At<Location::edge_z> edge_z;
inline constexpr At<Location::node> node;

/// These locations make profiles and slabs, which vary along only the named axes and store no more than that.
inline constexpr detail::Along<0b001> along_x;
inline constexpr detail::Along<0b010> along_y;
inline constexpr detail::Along<0b100> along_z;
inline constexpr detail::Along<0b011> along_xy;
inline constexpr detail::Along<0b101> along_xz;
inline constexpr detail::Along<0b110> along_yz;

} // namespace stencil
} // namespace suri
