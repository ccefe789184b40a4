// Taylor and Green's vortex, which breaks down into turbulence: ∂V/∂t = V × ω − ∇ × ω / Re − ∇p and ∇·V = 0, where
// ω = ∇ × V, and p includes V² / 2. In this form advection conserves the discrete energy, so only viscosity dissipates.
// The pressure's equation is in equations/projection.hpp.
#include "common/chart.hpp"
#include "common/stencil_run.hpp"
#include "equations/projection.hpp"

#include <suri/solve.hpp>

#include <algorithm>
#include <numbers>

namespace st = suri::stencil;

constexpr double Re = 1600;
constexpr int order = 4;

struct Vorticity {
    SURI_FN constexpr void operator()(auto omega, auto V) const { next(omega) = st::curl<order>(V); }
};

/// One term of V × ω. The product is taken on the edges where `omega` lies, and moved to the faces where `F` does.
SURI_FN constexpr auto lift(auto F, auto v, auto omega) {
    return st::avg_to<order>(F, st::avg_to<order>(omega, v) * omega);
}

struct Momentum {
    SURI_FN constexpr void operator()(auto F, auto V, auto omega) const {
        st::Vector const V_cross_omega{lift(F.x, V.y, omega.z) - lift(F.x, V.z, omega.y),
                                       lift(F.y, V.z, omega.x) - lift(F.y, V.x, omega.z),
                                       lift(F.z, V.x, omega.y) - lift(F.z, V.y, omega.x)};
        next(F) = V_cross_omega - st::curl<order>(omega) * (1 / Re);
    }
};

/// A sum of this over the cells misses the points on the high walls, but those hold zero.
struct Square {
    SURI_FN constexpr auto operator()(auto /*cells*/, auto A) const { return dot(A(), A()); }
};

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    // The flow has the period 2π, and is its own mirror image at 0 and π. So free-slip walls enclose an eighth of it.
    auto const axis = st::Axis{.cells = run.size, .length = std::numbers::pi};
    auto grid = st::make_grid(queue.device(), axis, axis, axis);
    auto const n = static_cast<double>(run.size);
    double const dt = std::min(3.2 / n, Re / (n * n)); // the limits of advection and of viscosity

    auto V = st::make_vector_field<double>(grid, "V", st::faces, st::odd(), st::even());
    auto F = st::make_vector_field<double>(grid, "F", st::faces, st::odd(), st::even());
    auto omega = st::make_vector_field<double>(grid, "omega", st::edges, st::even(), st::odd());
    auto p = st::make_field<double>(grid, "p", st::even());
    st::assign(V.x, [](double x, double y, double z) { return std::sin(x) * std::cos(y) * std::cos(z); });
    st::assign(V.y, [](double x, double y, double z) { return -std::cos(x) * std::sin(y) * std::cos(z); });

    auto vorticity = st::stage(Vorticity{}, omega, V);
    auto pressure = st::solve({.tolerance = 1e-4}, projection::Pressure{}, p, F, V, dt);
    auto step = st::rk4(dt, vorticity, st::stage(Momentum{}, F, V, omega), pressure,
                        st::stage(projection::Accelerate{}, V, F, p));

    auto const mean_square = [&](auto const& A) { return st::sum_of(Square{}, p, A) / (n * n * n); };
    auto const dissipation = [&] {
        st::run(vorticity);
        return mean_square(omega) / Re;
    };
    // A receiver keeps the history of the dissipation, since its trace goes into checkpoints.
    auto gauge = st::make_field<double>(grid, "dissipation");
    auto history = st::receivers(gauge, {{0, 0, 0}});
    auto const record = [&] {
        st::assign(gauge, dissipation());
        st::run(history);
    };
    record();

    run.watch("energy", [&] { return mean_square(V) / 2; });
    run.watch("dissipation", dissipation);
    run.draw([&](std::string const& path) {
        example::write_chart(path, st::traces(history), dt,
                             {.right = 16,
                              .top = 0.016,
                              .mark = {8.97, 0.012858},
                              .caption = "dissipation, t = 0 to 16; + spectral peak"});
    });
    run.loop({V, p, history}, [&] {
        st::run(step);
        record();
        if (run.reference && st::step_number(grid) == std::lround(1 / dt))
            run.report("energy_at_1", mean_square(V) / 2);
    });
    run.report("time", st::current_time(grid));
    auto const curve = st::traces(history);
    auto const peak = std::ranges::max_element(curve);
    run.report("peak_dissipation", *peak);
    run.report("peak_time", dt * static_cast<double>(peak - curve.begin()));
};

int main(int argc, char** argv) {
    example::About const about{"taylor_green",
                               "Incompressible flow: the Taylor-Green vortex at Re = 1600",
                               "cells per axis",
                               96,
                               480,
                               true,
                               "the energies of a spectral run at t = 1 and 3",
                               48,
                               45};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
