// Finds a fast and a slow body in a square of side 1, from what a ring of receivers hears of eight shots.
#include "common/inversion.hpp"
#include "equations/acoustic.hpp"

#include <numbers>

namespace st = suri::stencil;
namespace ad = suri::autodiff;

/// The shots go off one after another, as derivatives of Gaussians.
struct Shots {
    SURI_FN constexpr auto operator()(auto t, auto number) const {
        auto const s = (t() - 0.15 - 0.3 * number.x) / 0.04;
        return s * exp(-s * s);
    }
};

std::vector<suri::Vec<2, double>> ring(int count, double turns, double radius) {
    std::vector<suri::Vec<2, double>> points;
    for (int i = 0; i < count; ++i) {
        double const angle = 2 * std::numbers::pi * turns * i / count;
        points.emplace_back(radius * std::cos(angle), radius * std::sin(angle));
    }
    return points;
}

constexpr auto simulate = []<class Acc>(suri::Queue<Acc> const& queue, example::Run& run) {
    auto const axis = st::Axis{.cells = run.size, .length = 1, .origin = -0.5};
    auto grid = st::make_grid(queue.device(), axis, axis);
    double const dt = 0.4 * st::spacing(grid)[0];
    auto P = st::make_field<double>(grid, "P", st::even());
    auto V = st::make_vector_field<double>(grid, "V", st::faces, st::odd());
    auto const at_cells = [&] { return st::make_field<double>(grid, "c"); };
    auto c = at_cells();
    auto truth = at_cells();
    auto const layer = [&](auto along) {
        auto profile = st::make_field<double>(grid, "keep", along);
        st::assign(profile, [&](double x) {
            return std::exp(-dt * 80 * std::pow(std::max(std::abs(x) - 0.38, 0.0) / 0.12, 2));
        });
        return profile;
    };
    st::Vector const keep{layer(st::along_x), layer(st::along_y)};

    auto listen = st::receivers(P, ring(48, 1, 0.33));
    auto step = st::make_step(
        st::stage(acoustic::Accelerate{}, V, P, keep, dt), st::stage(acoustic::Compress{}, P, V, c, keep, dt),
        st::sources(P, ring(8, 3, 0.37), Shots{}, st::current_time, st::point_index), listen, st::tick(grid, dt));
    auto const advance = [&] { st::run(step, run.steps, {.fused_steps = 1}); };
    auto const reset = [&] {
        st::assign(P, 0);
        st::assign(V, 0);
        st::set_clock(grid, 0);
        st::clear_traces(listen);
    };

    auto const bodies = [](double x, double y) {
        auto const disc = [](double r) { return (1 - std::tanh(r / 0.015)) / 2; };
        return 1 + 0.08 * disc(std::hypot(x - 0.08, y - 0.06) - 0.09) -
               0.06 * disc(std::hypot(x + 0.1, y + 0.1) - 0.06);
    };
    st::assign(truth, bodies);
    st::assign(c, bodies);
    advance();
    auto const observed = st::traces(listen);
    reset();
    st::assign(c, 1);

    auto gradient = ad::gradient(step, run.steps, ad::misfit(listen, observed), ad::wrt(c));

    auto const compare = [&] {
        double sum = 0;
        for (auto wanted = observed.begin(); double const sample : st::traces(listen))
            sum += std::pow(sample - *wanted++, 2) / 2;
        return sum;
    };
    example::Inversion<Acc, decltype(c)>{gradient, c, truth, 0.8, 1.25, at_cells, reset, advance, compare}.solve(run);
};

int main(int argc, char** argv) {
    example::About const about{.name = "waveform_inversion",
                               .description = "The speed of sound in a square, from the waves that cross it",
                               .unit = "cells per axis",
                               .size = 96,
                               .steps = 720,
                               .iterations = 40};
    return example::main(argc, argv, about, simulate);
}
