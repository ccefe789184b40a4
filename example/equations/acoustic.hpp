// Sound at constant density, to fourth order on a staggered grid: ∂V/∂t = −∇P, ∂P/∂t = −c² ∇·V.
// The product of three profiles, `keep`, is 1 except in the absorbing layers along the walls.
#pragma once

#include <suri/stencil.hpp>

namespace acoustic {

struct Accelerate {
    SURI_FN constexpr void operator()(auto V, auto P, auto keep, auto dt) const {
        next(V) = avg_to(V, keep.x) * (avg_to(V, keep.y) * avg_to(V, keep.z)) * (V - dt * grad<4>(P));
    }
};

struct Compress {
    SURI_FN constexpr void operator()(auto P, auto V, auto c, auto keep, auto dt) const {
        next(P) = keep.x * (keep.y * keep.z) * (P - dt * c * c * div<4>(V));
    }
};

} // namespace acoustic
