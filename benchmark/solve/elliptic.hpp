// Suri's side of a `Problem`, on one thread.
#pragma once

#include "problem.hpp"

#include <suri/solve.hpp>

namespace elliptic {

namespace st = suri::stencil;

struct Poisson {
    SURI_FN constexpr auto operator()(auto u, auto q) const { return laplace(u) + q; }
};

struct Conduction {
    SURI_FN constexpr auto operator()(auto u, auto k, auto q) const { return div(harm_to(grad(u), k) * grad(u)) + q; }
};

/// Returns the unknown and the source.
auto make_fields(auto const& grid) {
    auto const u = st::make_field<double>(grid, "u", st::dirichlet(0.0));
    auto const q = st::make_field<double>(grid, "q");
    st::assign(u, 0.0);
    st::assign(q, source);
    return std::pair(u, q);
}

inline auto make_cube(int n) {
    st::Axis const axis{.cells = n};
    return st::make_grid<suri::AccSerial>(axis, axis, axis);
}

/// Sets a solver up, solves from zero, and returns the number of iterations.
double solve_anew(auto residual, auto const& u, auto const&... arguments) {
    st::assign(u, 0.0);
    auto const solver = st::solve({.tolerance = tolerance}, residual, u, arguments...);
    st::run(solver);
    return static_cast<double>(st::convergence(solver).iterations);
}

} // namespace elliptic
