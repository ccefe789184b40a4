// The shape of a schedule with temporal blocking, as a user may give it.
#pragma once

#include <suri/core/vec.hpp>

namespace suri {
namespace stencil {

/// Describes temporal blocking, which takes each tile of the grid through several steps while the tile is in cache.
struct Tiles {
    int steps = 0; ///< A time block has this many steps. With 0, there is no temporal blocking.
    /// A tile has this many points along each axis, where 0 means all of them. A thread or a block goes through its
    /// tiles along the grid's last axis.
    Index x = 0;
    Index y = 0;
    Index z = 0;
    int elements = 1; ///< On a GPU, each thread computes this many points of a plane.

    bool operator==(Tiles const&) const = default;
};

} // namespace stencil

namespace detail {

inline Vec<3> size_of(stencil::Tiles const& tiles) {
    return {tiles.x, tiles.y, tiles.z};
}

inline bool is_valid(stencil::Tiles const& tiles) {
    return tiles.steps >= 0 && tiles.steps <= 4096 && tiles.x >= 0 && tiles.y >= 0 && tiles.z >= 0 &&
           tiles.elements >= 1;
}

} // namespace detail
} // namespace suri
