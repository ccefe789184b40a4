// The equations that several tests solve. All are on two axes, so that they are compiled once.
#pragma once

#include "schemes/support.hpp"

#include <suri/solve.hpp>

#include <numbers>

namespace test::solving {

using std::numbers::pi;
using Plane = st::Field<double, 2, Cpu>;

/// Is ∇·(k ∇u) − wind ∂u/∂x − mass u − growth exp(u) + f, with y's share in the diffusion times `along_y`.
template <class T>
struct Terms {
    T along_y = 1, wind = 0, mass = 0, growth = 0;
};

struct General {
    SURI_FN constexpr auto operator()(auto u, auto k, auto f, auto of) const {
        return ddx(harm_x(k) * ddx(u)) + of.along_y * ddy(harm_y(k) * ddy(u)) - of.wind * cdx(u) - of.mass * u -
               of.growth * exp(u) + f;
    }
};

struct Poisson {
    SURI_FN constexpr auto operator()(auto u, auto f) const { return laplace(u) + f; }
};

inline double bumps(double x, double y) {
    return std::exp(-30 * ((x - 0.3) * (x - 0.3) + (y - 0.6) * (y - 0.6))) + std::sin(11 * x * y);
}

inline double mode(double x, double y) {
    return std::sin(pi * x) * std::sin(2 * pi * y);
}

/// Returns the eigenvalue of minus the second difference for this many half waves.
inline double eigenvalue(double waves, double cells) {
    return std::pow(2 * cells * std::sin(waves * pi / (2 * cells)), 2);
}

/// Holds the fields of `General` on a square.
struct Square {
    explicit Square(Index cells, st::Boundary const& wall = st::dirichlet(0))
        : grid(st::make_grid<Cpu>(st::Axis{.cells = cells}, st::Axis{.cells = cells})),
          u(st::make_field<double>(grid, "u", wall)), k(st::make_field<double>(grid, "k", st::even())),
          f(st::make_field<double>(grid, "f")) {
        st::assign(k, 1);
        st::assign(f, bumps);
    }

    st::Solve<Cpu> solver(st::SolveOptions const& options = {}, Terms<double> const& of = {}) const {
        return st::solve(options, General{}, u, k, f, of);
    }

    st::Grid<Cpu, 2> grid;
    Plane u;
    Plane k;
    Plane f;
};

inline Index iterations_of(st::Solve<Cpu> const& solver) {
    st::run(solver);
    return convergence(solver).iterations;
}

double distance(auto const& field, auto const& exact) {
    auto const x = st::coordinates(field, 0);
    auto const y = st::coordinates(field, 1);
    double worst = 0;
    for (std::size_t i = 0; double const value : st::gather(field)) {
        double const error = std::abs(value - exact(x[i % x.size()], y[i / x.size()]));
        worst = std::isnan(error) ? HUGE_VAL : std::max(worst, error);
        ++i;
    }
    return worst;
}

} // namespace test::solving
