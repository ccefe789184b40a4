// Stokes flow, ∇·τ − ∇P = 0 and ∇·V = 0 with τ = 2μ ε(V), in two or three dimensions. It is found by the accelerated
// pseudo-transient method: as the steady state of damped waves in a viscoelastic solid of modulus G and density 1/a.
#pragma once

#include <suri/stencil.hpp>

#include <cmath>
#include <numbers>

namespace stokes {

namespace st = suri::stencil;

template <class Cells, class Faces, class Stress>
struct Flow {
    Cells P;
    Faces V;
    Stress tau;
};

template <class Cells>
struct Medium {
    Cells mu, G, a;
};

struct Stress {
    SURI_FN constexpr void operator()(auto flow, auto medium) const {
        auto const [P, V, tau] = flow;
        auto const G = avg_to(tau, medium.G);
        auto const mu = avg_to(tau, medium.mu);
        next(P) = P - medium.G * div(V);
        next(tau) = (tau + 2 * G * strain_rate(V)) * (mu / (mu + G));
    }
};

SURI_FN constexpr auto force(auto const& flow) {
    return div(flow.tau) - grad(flow.P);
}

struct Move {
    SURI_FN constexpr void operator()(auto flow, auto a) const {
        next(flow.V) = flow.V + avg_to(flow.V, a) * force(flow);
    }
};

/// Gives the waves one speed, in cells per iteration, and damps those of the box's size best.
struct Tune {
    SURI_FN constexpr void operator()(auto G, auto a, auto mu, auto speed, auto length) const {
        auto const mobility = speed * length / (5 * std::numbers::pi * local_max(mu));
        next(a) = mobility;
        next(G) = speed * speed / (3 * mobility);
    }
};

/// The fastest that is stable on a grid of cubic cells, as a length for each iteration.
double wave_speed(auto const& grid) {
    return 0.9 * st::spacing(grid)[0] / std::sqrt(grid.rank);
}

template <class Grid>
auto make_medium(Grid const& grid) {
    auto const make = [&](char const* name) { return st::make_field<double>(grid, name, st::even()); };
    return Medium<decltype(make(""))>{make("mu"), make("G"), make("a")};
}

template <class Cells, class Faces, class Tensor>
Flow<Cells, Faces, Tensor> make_flow(Cells const& P, Faces const& V, Tensor const& tau) {
    return {P, V, tau};
}

} // namespace stokes
