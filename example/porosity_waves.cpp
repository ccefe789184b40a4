// Melt rises through compacting rock in solitary waves of porosity φ. In compaction lengths, with permeability φ³:
// ∂φ/∂t = P, and P = ∇·(φ³ (∇P − ŷ)). Each time step first iterates the pressure P to convergence.
#include "common/stencil_run.hpp"

#include <cmath>
#include <numbers>

namespace st = suri::stencil;
using std::numbers::sqrt2;

struct Residual {
    SURI_FN constexpr auto operator()(auto P, auto phi) const {
        return div(avg_to(grad(P), pow(phi, 3)) * (grad(P) - st::Vector{0, 1})) - P;
    }
};

struct Error {
    SURI_FN constexpr auto operator()(auto P, auto phi) const { return abs(Residual{}(P, phi)); }
};

/// Jacobi's iteration with momentum, which needs only the square root of its count.
struct Relax {
    SURI_FN constexpr void operator()(auto P, auto change, auto phi, auto h) const {
        auto const stiffness = (1 + 4 / (h * h) * pow(local_max(phi), 3))();
        auto const momentum = pow(1 - 1.4 / sqrt(stiffness), 2);
        auto const step = momentum * change + 0.95 * (1 + momentum) / stiffness * Residual{}(P, phi);
        next(change) = step;
        next(P) = P + step;
    }
};

/// Adams and Bashforth's second-order step.
struct Compact {
    SURI_FN constexpr void operator()(auto phi, auto last, auto P, auto dt, auto t) const {
        next(phi) = phi + dt * select(t > 0, 1.5 * P - 0.5 * last, P);
        next(last) = P;
    }
};

/// The exact plane wave of amplitude 3, which moves at 2 · 3 + 1. Only the distance from its crest is explicit.
double solitary(double y) {
    double low = 0;
    double high = sqrt2;
    for (int halving = 0; halving < 60; ++halving) {
        double const s = (low + high) / 2; // √(3 − φ)
        (std::sqrt(3.5) * (2 * s + sqrt2 * std::atanh(s / sqrt2)) < std::abs(y) ? low : high) = s;
    }
    return 3 - low * low;
}

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    auto const height = st::Axis{.cells = run.size, .length = 128, .origin = -32, .periodic = true};
    double const h = height.length / static_cast<double>(run.size);
    suri::Index const columns = run.reference ? 2 : (run.size + 1) / 2;
    double const width = h * static_cast<double>(columns);
    auto grid = st::make_grid(
        queue.device(), st::Axis{.cells = columns, .length = width, .origin = -width / 2, .periodic = true}, height);

    auto const make = [&](char const* name) { return st::make_field<double>(grid, name); };
    auto phi = make("phi");
    auto P = make("P");
    auto change = make("change");
    auto last = make("last P");
    st::assign(phi, [&](double x, double y) {
        return run.reference ? solitary(y) : 1 + 2.5 * std::exp(-x * x / 300 - y * y / 150);
    });
    double const melt = st::sum(phi);

    double const dt = std::min(h, 1.0) / 25;
    auto relax = st::make_step(st::stage(Relax{}, P, change, phi, h));
    auto compact = st::make_step(st::stage(Compact{}, phi, last, P, dt, st::current_time), st::tick(grid, dt));

    auto iterations = st::make_scalar(grid, "iterations");
    run.watch("iterations", [&] { return value(iterations); });
    run.watch("peak", [&] { return st::max(phi); });
    run.watch("melt_drift", [&] { return st::sum(phi) / melt - 1; });
    run.show(phi);
    run.loop({phi, P, change, last, iterations}, [&] {
        auto const result = st::iterate(relax, {.tolerance = 1e-4, .limit = 100 * run.size, .every = 20},
                                        [&] { return st::max_of(Error{}, P, phi); });
        st::assign(iterations, value(iterations) + example::iterations_of(result));
        st::run(compact);
    });
    if (run.reference) {
        auto exact = make("exact");
        st::assign(exact, [t = st::current_time(grid)](double, double y) { return solitary(y - 7 * t); });
        run.report("wave_error", st::max_of(example::Distance{}, phi, exact));
    }
};

int main(int argc, char** argv) {
    example::About const about{"porosity_waves",
                               "Solitary waves of melt in compacting rock",
                               "cells in height",
                               256,
                               400,
                               true,
                               "a plane solitary wave, against its exact shape and speed",
                               256,
                               100};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
