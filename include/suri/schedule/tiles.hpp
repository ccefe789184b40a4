// The shape of a schedule with temporal blocking, as a user may give it.
#pragma once

#include <suri/core/integer.hpp>

namespace suri {
namespace stencil {

/// A schedule that takes each tile of the grid through several steps while it is in cache.
struct Tiles {
    int steps = 0; ///< in one pass; 0 is no such schedule
    /// A tile's points along each axis, or 0 for all of them. A thread or block marches along the grid's last axis.
    Index x = 0;
    Index y = 0;
    Index z = 0;
    int elements = 1; ///< on a GPU, the points of a plane for each thread

    bool operator==(Tiles const&) const = default;
};

} // namespace stencil

namespace detail {

inline bool is_valid(stencil::Tiles const& tiles) {
    return tiles.steps >= 0 && tiles.steps <= 4096 && tiles.x >= 0 && tiles.y >= 0 && tiles.z >= 0 &&
           tiles.elements >= 1;
}

} // namespace detail
} // namespace suri
