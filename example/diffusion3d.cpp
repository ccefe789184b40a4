// Heat spreads from a hot spot in an insulated cube: ∂T/∂t = κ ∇²T.
#include "common/stencil_run.hpp"

#include <cmath>

namespace st = suri::stencil;

struct Diffuse {
    SURI_FN constexpr void operator()(auto T, auto diffusivity, auto dt) const {
        next(T) = T + dt * diffusivity * laplace(T);
    }
};

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    double const diffusivity = 1;
    auto const axis = st::Axis{.cells = run.size, .length = 10, .origin = -5};
    auto grid = st::make_grid(queue.device(), axis, axis, axis);

    auto T = st::make_field<double>(grid, "T", st::neumann(0.0));
    st::assign(T, [](double x, double y, double z) { return 100 * std::exp(-x * x - y * y - z * z); });
    double const heat = st::sum(T);

    double const dx = st::spacing(grid)[0];
    double const dt = dx * dx / diffusivity / 8;
    auto step = st::make_step(st::stage(Diffuse{}, T, diffusivity, dt));

    run.watch("peak", [&] { return st::max(T); });
    run.watch("heat_drift", [&] { return st::sum(T) / heat - 1; });
    run.show(T);
    run.advance(T, step, example::updated(T), dt);
};

int main(int argc, char** argv) {
    example::About const about{"diffusion3d", "Heat diffusion in an insulated cube", "cells per axis", 256, 400, true};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
