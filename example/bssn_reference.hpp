// Flat spacetime in several gauges, where the answer is known.
#pragma once

#include "bssn_step.hpp"
#include "common/stencil_run.hpp"

#include <numbers>

namespace bssn {

inline constexpr double two_pi = 2 * std::numbers::pi;

inline Gauge<jit::Fixed> const harmonic{.punctures = jit::fixed(0), .eta = 0, .dissipation = 0};

/// The gauge wave of the Apples with Apples tests: ds² = H (−dt² + dn²) + the flat rest, where n is the distance along
/// x or along the diagonal of x and y, and H = 1 − A sin k(n − t). Returns the largest error of g_xx after one period.
double gauge_wave_error(auto const& device, suri::Index cells, bool diagonal) {
    constexpr double amplitude = 0.01;
    auto const axis = st::Axis{.cells = cells, .periodic = true};
    auto const thin = st::Axis{.cells = 3, .length = 3.0 / static_cast<double>(cells), .periodic = true};
    auto const grid = st::make_grid(device, axis, diagonal ? axis : thin, thin);
    auto const f = make_state(grid);

    double const stretch = diagonal ? std::numbers::sqrt2 : 1;
    double const normal[] = {1 / stretch, diagonal ? 1 / stretch : 0, 0};
    // `value` takes H and its derivative along n, which is minus that in time.
    auto const set = [&](auto const& field, auto value) {
        st::assign(field, [&](double x, double y, double) {
            double const phase = two_pi * (x + (diagonal ? y : 0));
            return value(1 - amplitude * std::sin(phase), -amplitude * two_pi * stretch * std::cos(phase));
        });
    };
    auto const set_entry = [&](auto const& g, auto const& A, int a, int b) {
        double const along = normal[a] * normal[b];
        double const across = (a == b ? 1 : 0) - along;
        set(g, [=](double H, double) { return (H * along + across) / std::cbrt(H); });
        set(A, [=](double H, double dH) { return dH / 6 * std::pow(H, -11.0 / 6) * (2 * H * along - across); });
    };
    set(f.W, [](double H, double) { return std::pow(H, -1.0 / 6); });
    set(f.alpha, [](double H, double) { return std::sqrt(H); });
    set(f.K, [](double H, double dH) { return dH / 2 * std::pow(H, -1.5); });
    for (int a = 0; a < 2; ++a)
        set(f.Gamma[a], [&](double H, double dH) { return 2.0 / 3 * dH * std::pow(H, -5.0 / 3) * normal[a]; });
    set_entry(f.g.xx, f.A.xx, 0, 0);
    set_entry(f.g.yy, f.A.yy, 1, 1);
    set_entry(f.g.zz, f.A.zz, 2, 2);
    set_entry(f.g.xy, f.A.xy, 0, 1);

    auto const exact = st::make_field<double>(grid, "exact");
    set_entry(exact, f.A.xx, 0, 0);
    suri::Index const steps = diagonal ? 3 * cells / 2 : 2 * cells;
    st::run(make_step(rates(4, f, harmonic), f, 1 / (stretch * static_cast<double>(steps))), steps, {.fused_steps = 1});
    return st::max_of(example::Distance{}, f.g.xx, exact);
}

/// Flat data, with a lapse and a shift that bend later slices in every direction. Returns the largest constraint, which
/// only vanishes with the spacing if all terms of the equations are right.
double bent_slice_error(auto const& device, suri::Index order, suri::Index cells, double amplitude) {
    auto const axis = st::Axis{.cells = cells, .length = two_pi, .periodic = true};
    auto const grid = st::make_grid(device, axis, axis, axis);
    auto const f = make_state(grid);
    auto const wave = [&](double mean, double phase) {
        return [=](double x, double y, double z) {
            return mean + amplitude * std::sin(x + phase) * std::sin(y + 2 * phase) * std::sin(z + 3 * phase);
        };
    };
    st::assign(f.alpha, wave(1, 0));
    for (int a = 0; a < 3; ++a)
        st::assign(f.beta[a], wave(0, a + 1));
    st::run(make_step(rates(order, f, harmonic), f, 0.02), 10, {.fused_steps = 1});
    Monitor const monitor(order, grid, f);
    monitor.update();
    return std::max({st::max(monitor.hamiltonian), -st::min(monitor.hamiltonian), st::max(monitor.momentum)});
}

/// Of the fourth and the eighth order together.
double spill_bytes(auto const& device, jit::Split split) {
    auto const axis = st::Axis{.cells = 32};
    auto const f = make_state(st::make_grid(device, axis, axis, axis));
    suri::Index bytes = 0;
    for (int const order : {4, 8})
        bytes +=
            jit::compile_for(rates(order, f, {jit::fixed(1), 2, 0.3}, {.split = split}), jit::gpu("H100")).spill_bytes;
    return static_cast<double>(bytes);
}

void run_references(auto const& device, example::StencilRun& run) {
    run.report("flat_error", bent_slice_error(device, 4, 16, 0));
    for (bool const diagonal : {false, true}) {
        double const fine = gauge_wave_error(device, 100, diagonal);
        run.report(diagonal ? "diagonal_error" : "error", fine);
        run.report(diagonal ? "diagonal_order" : "order", std::log2(gauge_wave_error(device, 50, diagonal) / fine));
    }
    // The nonlinear terms make harmonics of the wave, and errors of eighth order weigh the shortest most. At an
    // amplitude of 0.1, 16 cells resolve those too poorly for the order to show, so the eighth order gets a weaker
    // wave.
    for (auto const& [order, amplitude] : {std::pair(4, 0.1), std::pair(8, 0.01)})
        run.report(
            "constraint_order_" + std::to_string(order),
            std::log2(bent_slice_error(device, order, 16, amplitude) / bent_slice_error(device, order, 32, amplitude)));
    try {
        run.report("spill_bytes_whole", spill_bytes(device, jit::Split::none));
        run.report("spill_bytes_split", spill_bytes(device, jit::Split::automatic));
    } catch (suri::Error const& error) {
        std::fprintf(stderr, "bssn: nothing is compiled for a GPU: %s\n", error.what());
    }
}

} // namespace bssn
