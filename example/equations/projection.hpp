// Incompressible flow, ∂V/∂t = F − ∇p with ∇·V = 0, in two or three dimensions. F is the acceleration by all but the
// pressure, and subtracting ∇p projects it onto the fields without divergence. V and F lie on faces, and p on cells.
//
// An integrator takes three stages: the problem's own stencil for F, a solve of `Pressure`, and `Accelerate`. The
// pressure changes little between substeps, so each solve starts from a good guess.
#pragma once

#include <suri/stencil.hpp>

namespace projection {

/// The residual of Poisson's equation for p. The term V / dt removes the divergence that earlier solves have left, so
/// their errors do not add up, and a loose tolerance is enough.
struct Pressure {
    SURI_FN constexpr auto operator()(auto p, auto F, auto V, auto dt) const { return laplace(p) - div(F + V / dt); }
};

struct Accelerate {
    SURI_FN constexpr void operator()(auto V, auto F, auto p) const { rate(V) = F - grad(p); }
};

} // namespace projection
