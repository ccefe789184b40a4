// Sound at constant density, to fourth order on a staggered grid: ∂V/∂t = −∇P, ∂P/∂t = −c² ∇·V.
// The product of a profile for each axis, `keep`, is 1 except in the absorbing layers along the walls.
#pragma once

#include <suri/stencil.hpp>

namespace acoustic {

SURI_FN constexpr auto kept(auto field, auto keep) {
    if constexpr (requires { keep.z; })
        return avg_to(field, keep.x) * (avg_to(field, keep.y) * avg_to(field, keep.z));
    else
        return avg_to(field, keep.x) * avg_to(field, keep.y);
}

struct Accelerate {
    SURI_FN constexpr void operator()(auto V, auto P, auto keep, auto dt) const {
        next(V) = kept(V, keep) * (V - dt * grad<4>(P));
    }
};

struct Compress {
    SURI_FN constexpr void operator()(auto P, auto V, auto c, auto keep, auto dt) const {
        next(P) = kept(P, keep) * (P - dt * c * c * div<4>(V));
    }
};

} // namespace acoustic
