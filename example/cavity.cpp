// The lid-driven cavity: ∂V/∂t + ∇·(V V) = ∇²V / Re − ∇p and ∇·V = 0, in a unit square whose lid slides along x at
// speed 1. The flow starts from rest and becomes steady. The pressure's equation is in equations/projection.hpp.
#include "common/stencil_run.hpp"
#include "equations/projection.hpp"

#include <suri/solve.hpp>

#include <algorithm>
#include <numbers>

namespace st = suri::stencil;
using std::numbers::pi;

constexpr double Re = 1000;

/// What viscosity and advection do to the component `u` of the velocity.
SURI_FN constexpr auto acceleration(auto u, auto V) {
    auto const flux = st::avg_to<4>(grad(u), V) * st::avg_to<4>(grad(u), u);
    return st::laplace<4>(u) * (1 / Re) - st::div<4>(flux);
}

struct Momentum {
    SURI_FN constexpr void operator()(auto F, auto V) const {
        next(F) = st::Vector{acceleration(V.x, V), acceleration(V.y, V)};
    }
};

struct Vorticity {
    SURI_FN constexpr void operator()(auto omega, auto V) const { next(omega) = curl(V); }
};

/// The vertex of the parabola through `f[i]` and its two neighbours, where `x` holds the points' coordinates.
double vertex(std::vector<double> const& x, std::vector<double> const& f, std::size_t i) {
    if (i == 0 || i + 1 == f.size())
        return f[i];
    double const below = (f[i] - f[i - 1]) / (x[i] - x[i - 1]);
    double const above = (f[i + 1] - f[i]) / (x[i + 1] - x[i]);
    double const bend = (above - below) / (x[i + 1] - x[i - 1]);
    double const slope = below + bend * (x[i] - x[i - 1]);
    return f[i] - slope * slope / (4 * bend);
}

/// The least and the greatest value of a field on a line of points along this axis. Only the root rank gets them.
std::pair<double, double> extremes(auto const& line, int axis) {
    auto const f = st::gather(line);
    if (f.empty())
        return {};
    auto const x = st::coordinates(line, axis);
    auto const at = [&](auto found) { return vertex(x, f, static_cast<std::size_t>(found - f.begin())); };
    return {at(std::ranges::min_element(f)), at(std::ranges::max_element(f))};
}

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    suri::Index const n = run.size;
    // The cells in the middle are seven times as wide as those at the walls.
    auto const axis =
        st::stretched(st::Axis{.cells = n}, [](double s) { return s - 0.75 * std::sin(2 * pi * s) / (2 * pi); });
    auto grid = st::make_grid(queue.device(), axis, axis);
    double const h = st::spacing(grid)[0];
    double const dt = std::min(h, 0.23 * Re * h * h); // the limits of advection and of viscosity

    auto u = st::make_field<double>(grid, "u", st::face_x, {.y_high = st::dirichlet(1), .others = st::dirichlet(0)});
    auto v = st::make_field<double>(grid, "v", st::face_y, st::dirichlet(0));
    st::Vector const V{u, v};
    auto F = st::make_vector_field<double>(grid, "F", st::faces, st::dirichlet(0));
    auto p = st::make_field<double>(grid, "p", st::neumann(0));

    auto pressure = st::solve({.tolerance = 1e-4}, projection::Pressure{}, p, F, V, dt);
    auto step = st::rk3(dt, st::stage(Momentum{}, F, V), pressure, st::stage(projection::Accelerate{}, V, F, p));

    // These are the centre lines if n is even.
    auto const vertical = within(u, {{n / 2, 0}, {n / 2 + 1, n}});
    auto const horizontal = within(v, {{0, n / 2}, {n, n / 2 + 1}});
    run.watch("u_min", [&] { return extremes(vertical, 1).first; });
    run.watch("v_max", [&] { return extremes(horizontal, 0).second; });
    run.watch("v_min", [&] { return extremes(horizontal, 0).first; });
    run.draw([&](std::string const& path) {
        auto omega = st::make_field<double>(grid, "vorticity", st::node);
        st::run(st::stage(Vorticity{}, omega, V));
        suri::io::write_png(path, omega, {.low = -5, .high = 5}); // It is infinite at the lid's ends.
    });
    run.loop({V, p}, [&] { st::run(step); });
    run.report("time", st::current_time(grid));
};

int main(int argc, char** argv) {
    example::About const about{"cavity",
                               "Incompressible flow: the lid-driven cavity at Re = 1000",
                               "cells per axis",
                               96,
                               40000,
                               true,
                               "the steady flow of Botella and Peyret (1998)",
                               48,
                               12000};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
