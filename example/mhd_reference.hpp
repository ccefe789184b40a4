// Cases with known answers, through the same three-dimensional equations.
#pragma once

#include "common/stencil_run.hpp"
#include "equations/mhd.hpp"

#include <cmath>
#include <numbers>

namespace mhd {

/// The Pencil Code's sample sod_10: 400 points from −4 to 6. Nothing varies along the other axes.
void shock_tube(auto const& device, example::StencilRun& run, double end, suri::Index steps,
                std::string const& prefix) {
    double const h = 10.0 / 399;
    auto const across = st::Axis{.cells = 3, .periodic = true};
    auto const f = make_state(
        st::make_grid(device, st::Axis{.cells = 400, .length = 400 * h, .origin = -4 - h / 2}, across, across));
    auto const w = [](double x) { return (1 + std::tanh(x / 0.03)) / 2; };
    st::assign(f.lnrho, [&](double x, double, double) { return (1 - w(x)) * std::numbers::ln10; });
    st::assign(f.s, [&](double x, double, double) { return -0.615 + 0.921 * w(x); });
    st::run(make_step(f, {.nu = 0.02, .eta = 0, .chi = 5e-4, .B0 = {}}, end / static_cast<double>(steps)), steps);

    auto const [urms, ekin, entropy] = means(f);
    run.report(prefix + "urms", urms);
    run.report(prefix + "ekin", ekin);
    run.report(prefix + "mean_entropy", entropy);
    if (prefix.empty()) {
        run.show(f.lnrho);
        run.finish(f);
    }
}

/// A circularly polarised Alfvén wave along the diagonal of a periodic cube. With ν = η it is exact at any amplitude:
/// it decays as exp(−ν k² t), and heats the gas evenly. Returns the largest errors of the velocity and of the entropy.
std::pair<double, double> alfven_errors(auto const& device, suri::Index cells) {
    using std::numbers::pi;
    using std::numbers::sqrt3;
    constexpr double amplitude = 0.3;
    constexpr double nu = 0.01;
    constexpr double end = 0.05;
    constexpr double k = 2 * pi * sqrt3;
    auto const axis = st::Axis{.cells = cells, .periodic = true};
    auto const grid = st::make_grid(device, axis, axis, axis);
    auto const f = make_state(grid);
    // Each component lags the one before by a third of a turn. Then ∇ × u = k u, and B − B₀ = −u.
    auto const wave = [&](int component, double t, double scale) {
        return [=](double x, double y, double z) {
            double const phase = 2 * pi * (x + y + z + component / 3.0) - k * t;
            return scale * amplitude * std::sqrt(2.0 / 3) * std::exp(-nu * k * k * t) * std::cos(phase);
        };
    };
    for (int i = 0; i < 3; ++i) {
        st::assign(f.u[i], wave(i, 0, 1));
        st::assign(f.A[i], wave(i, 0, -1 / k));
    }
    st::run(make_step(f, {.nu = nu, .eta = nu, .chi = nu, .B0 = {1 / sqrt3, 1 / sqrt3, 1 / sqrt3}}, end / 50), 50);

    double error = 0;
    auto const exact = st::make_field<double>(grid, "exact");
    for (int i = 0; i < 3; ++i) {
        st::assign(exact, wave(i, end, 1));
        error = std::max(error, st::max_of(example::Distance{}, f.u[i], exact));
    }
    double const heat = amplitude * amplitude * (1 - std::exp(-2 * nu * k * k * end));
    return {error, std::abs(means(f)[2] - std::log1p(gamma * (gamma - 1) * heat) / gamma)};
}

void run_references(auto const& device, example::StencilRun& run) {
    shock_tube(device, run, 0.37297, 100, "");
    shock_tube(device, run, 2.1638, 600, "late_");
    auto const coarse = alfven_errors(device, 8);
    auto const fine = alfven_errors(device, 16);
    run.report("alfven_order", std::log2(coarse.first / fine.first));
    run.report("alfven_heating_order", std::log2(coarse.second / fine.second));
}

} // namespace mhd
