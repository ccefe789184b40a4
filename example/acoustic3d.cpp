// A shot in a layered cube of side 1, heard by a line of receivers. Layers along the walls absorb the waves.
#include "common/stencil_run.hpp"
#include "equations/acoustic.hpp"

#include <cmath>
#include <numbers>

namespace st = suri::stencil;
using std::numbers::pi;

constexpr double width = 0.04; // of the pulse, in time
constexpr double delay = 4 * width;

/// The rate at which the source injects pressure: the derivative of a Gaussian, so that it sends out a Ricker wavelet.
struct Shot {
    SURI_FN constexpr auto operator()(auto t, auto scale) const {
        auto const s = (t - delay) / width;
        return scale * s * exp(-s * s);
    }
};

/// The exact pressure at distance `r`, where c is 1 throughout.
double ricker(double r, double t) {
    double const s = (t - r - delay) / width;
    return (1 - 2 * s * s) * std::exp(-s * s) / (4 * pi * r * width);
}

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    auto const axis = st::Axis{.cells = run.size, .length = 1, .origin = -0.5};
    auto grid = st::make_grid(queue.device(), axis, axis, axis);
    double const h = st::spacing(grid)[0];
    double const dt = 0.25 * h;

    auto P = st::make_field<float>(grid, "P", st::even());
    auto V = st::make_vector_field<float>(grid, "V", st::faces, st::odd());
    auto c = st::make_field<float>(grid, "c");
    st::assign(c, [&](double x, double y, double) { return run.reference || y > -0.12 + 0.2 * x ? 1 : 1.7; });

    auto const layer = [&](auto along) {
        auto profile = st::make_field<float>(grid, "keep", along);
        st::assign(profile,
                   [&](double x) { return std::exp(-dt * 60 * std::pow(std::max(std::abs(x) - 0.3, 0.0) / 0.2, 2)); });
        return profile;
    };
    st::Vector const keep{layer(st::along_x), layer(st::along_y), layer(st::along_z)};

    auto shot = st::sources(P, {{h / 2, h / 2, h / 2}}, Shot{}, st::current_time, dt / (h * h * h));
    std::vector<suri::Vec<3, double>> line;
    for (double const share : {0.125, 0.1875, 0.25})
        line.emplace_back(h / 2 + share, h / 2, h / 2);
    auto listen = st::receivers(P, line);

    st::set_clock(grid, dt / 2); // the source acts half way through each step
    auto step = st::make_step(st::stage(acoustic::Accelerate{}, V, P, keep, dt),
                              st::stage(acoustic::Compress{}, P, V, c, keep, dt), shot, listen, st::tick(grid, dt));
    run.watch("pressure_range", [&] { return st::max(P) - st::min(P); });
    run.show(P);
    run.advance({P, V, listen}, step, 4 * example::updated(P) + example::read_only(c));

    auto const traces = st::traces(listen);
    double loudest = 0;
    double error = 0;
    for (std::size_t i = 0; i < traces.size(); ++i) {
        std::size_t const steps = i / line.size() + 1;
        double const r = line[i % line.size()][0] - h / 2;
        loudest = std::max(loudest, std::abs(traces[i]));
        error =
            std::max(error, std::abs(traces[i] - ricker(r, static_cast<double>(steps) * dt)) / ricker(r, r + delay));
    }
    run.report("loudest", loudest);
    if (run.reference)
        run.report("trace_error", error);
};

int main(int argc, char** argv) {
    example::About const about{"acoustic3d",
                               "Sound from a point source, with absorbing layers",
                               "cells per axis",
                               192,
                               270,
                               true,
                               "a uniform medium, until echoes from the walls would have come",
                               80,
                               360};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
