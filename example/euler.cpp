// Four states of a gas meet at a point, as in configuration 3 of Lax and Liu's Riemann problems. Four shocks collide,
// and drive a jet whose edges roll up. The equations are in equations/euler.hpp.
#include "equations/euler.hpp"
#include "common/stencil_run.hpp"

#include <numbers>

namespace st = suri::stencil;
using Gas = euler::Gas<double>;

Gas quadrants(double x, double y) {
    if (x > 0.8 && y > 0.8)
        return {1.5, 0, 0, 1.5};
    if (x < 0.8 && y < 0.8)
        return {0.138, 1.206, 1.206, 0.029};
    return x < 0.8 ? Gas{0.5323, 1.206, 0, 0.3} : Gas{0.5323, 0, 1.206, 0.3};
}

/// Runs Sod's shock tube, and reports the plateaus on both sides of the contact.
void shock_tube(auto const& device, example::StencilRun& run) {
    auto const n = static_cast<double>(run.size);
    auto const grid = st::make_grid(device, st::Axis{.cells = run.size, .origin = -0.5},
                                    st::Axis{.cells = 4, .length = 4 / n, .periodic = true});
    auto const U =
        euler::make_state(grid, [](double x, double) { return x < 0 ? Gas{1, 0, 0, 1} : Gas{0.125, 0, 0, 0.1}; });
    st::run(euler::make_step(grid, U, 0.8), run.steps);

    // The solution depends only on x / t. This returns its mean between two such speeds.
    auto const plateau = [&](double from, double to) {
        auto const cell = [&](double speed) { return std::lround(n * (0.5 + speed * st::current_time(grid))); };
        suri::Box<2> const box{{cell(from), 0}, {cell(to), 1}};
        auto const mean = [&](std::size_t i) {
            return st::sum(within(U[i], box)) / static_cast<double>(box.extents()[0]);
        };
        return euler::gas_of(mean(0), mean(1), mean(2), mean(3));
    };
    auto const left = plateau(0.2, 0.7);
    auto const right = plateau(1.15, 1.55);
    run.report("star_pressure", right.p);
    run.report("star_velocity", right.u);
    run.report("left_density", left.rho);
    run.report("right_density", right.rho);
    run.show(U[0]);
    run.finish(U);
}

/// Returns the largest error of a wave of density that drifts obliquely through a periodic square. The steps are so
/// short that their third-order error is negligible.
double wave_error(auto const& device, suri::Index cells) {
    auto const axis = st::Axis{.cells = cells, .length = 2 * std::numbers::pi, .periodic = true};
    auto const grid = st::make_grid(device, axis, axis);
    auto const wave = [&](double t) {
        return euler::make_state(
            grid, [t](double x, double y) { return Gas{1 + 0.2 * std::sin(x + y - 0.5 * t), 1, -0.5, 1}; });
    };
    auto const U = wave(0);
    st::run(euler::make_step(grid, U, 0.2), 3 * cells);
    return st::max_of(example::Distance{}, U[0], wave(st::current_time(grid))[0]);
}

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    if (run.reference) {
        shock_tube(queue.device(), run);
        return run.report("order", std::log2(wave_error(queue.device(), 32) / wave_error(queue.device(), 64)));
    }
    auto const axis = st::Axis{.cells = run.size};
    auto const grid = st::make_grid(queue.device(), axis, axis);
    auto const U = euler::make_state(grid, quadrants);
    auto const step = euler::make_step(grid, U, 0.8);

    run.watch("densest", [&] { return st::max(U[0]); });
    run.show(U[0]);
    run.advance(U, step, 3 * 4 * example::updated(U[0]));
    run.report("time", st::current_time(grid));
};

int main(int argc, char** argv) {
    example::About const about{"euler",
                               "Gas dynamics: a Riemann problem in two dimensions",
                               "cells per axis",
                               256,
                               1200,
                               true,
                               "Sod's shock tube, and a smooth wave",
                               800,
                               650};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
