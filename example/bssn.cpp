// A black hole of mass 1 as a puncture, in one octant. Its lapse collapses, and the slice settles to a trumpet.
// The equations are in equations/bssn.hpp.
#include "bssn_reference.hpp"

namespace st = suri::stencil;

/// The size of a constraint between 2 M and 6 M: outside the horizon, and away from the far walls.
struct InShell {
    SURI_FN constexpr auto operator()(auto constraint, auto r) const {
        return select(dot(r, r) > 4 && dot(r, r) < 36, abs(constraint), 0);
    }
};

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    if (run.reference)
        return bssn::run_references(queue.device(), run);
    auto const axis = st::Axis{.cells = run.size, .length = 12};
    auto grid = st::make_grid(queue.device(), axis, axis, axis);
    auto f = bssn::make_state(grid);
    // Brill and Lindquist's data: W = 1 / ψ², with ψ = 1 + M / 2r.
    st::assign(f.W, [](double x, double y, double z) { return std::pow(1 + 0.5 / std::hypot(x, y, z), -2); });

    bssn::Gauge<suri::jit::Fixed> const gauge{.punctures = suri::jit::fixed(1), .eta = 2, .dissipation = 0.1};
    auto step = bssn::make_step(bssn::rates(run.order, f, gauge), f, st::spacing(grid)[0] / 3);

    bssn::Monitor const monitor(run.order, grid, f);
    run.watch("least_lapse", [&] { return st::min(f.alpha); });
    run.watch("hamiltonian", [&] { return st::max_of(InShell{}, monitor.update().hamiltonian, st::position); });
    run.watch("momentum", [&] { return st::max_of(InShell{}, monitor.update().momentum, st::position); });
    run.show(within(f.alpha, {{}, {run.size, run.size, 1}}));
    run.advance(f, step, 4 * 24 * example::updated(f.K));
    run.report("time", st::current_time(grid));
};

int main(int argc, char** argv) {
    example::About const about{.name = "bssn",
                               .description = "Einstein's equations: a black hole, with code generated at run time",
                               .unit = "cells per axis",
                               .size = 32,
                               .steps = 160,
                               .is_solver = true,
                               .reference = "flat space in several gauges, and the code for an H100",
                               .reference_size = 50,
                               .reference_steps = 100,
                               .has_order = true};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
