// Orszag and Tang's vortex in a periodic cube, which winds its magnetic field into sheets of current.
// The equations are in equations/mhd.hpp.
#include "mhd_reference.hpp"
#include "mhd_spectrum.hpp"

namespace st = suri::stencil;

struct Density {
    SURI_FN constexpr auto operator()(auto lnrho) const { return exp(lnrho); }
};

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    if (run.reference)
        return mhd::run_references(queue.device(), run);
    auto const axis = st::Axis{.cells = run.size, .length = 2 * std::numbers::pi, .periodic = true};
    auto grid = st::make_grid(queue.device(), axis, axis, axis);
    auto f = mhd::make_state(grid);
    st::assign(f.u.x, [](double, double y, double z) { return -0.6 * (1 + 0.2 * std::sin(z)) * std::sin(y); });
    st::assign(f.u.y, [](double x, double, double z) { return 0.6 * (1 + 0.2 * std::sin(z)) * std::sin(x); });
    st::assign(f.u.z, [](double, double, double z) { return 0.1 * std::sin(z); });
    st::assign(f.A.z, [](double x, double y, double) { return 0.45 * (std::cos(y) + std::cos(2 * x) / 2); });
    double const mass = st::sum_of(Density{}, f.lnrho);

    double const h = st::spacing(grid)[0];
    double const diffusivity = 0.15 * h; // enough to resolve the shocks
    auto step = mhd::make_step(f, {.nu = diffusivity, .eta = diffusivity, .chi = diffusivity, .B0 = {}}, 0.25 * h);

    run.watch("urms", [&] { return mhd::means(f)[0]; });
    run.watch("mass_drift", [&] { return st::sum_of(Density{}, f.lnrho) / mass - 1; });
    run.show(f.lnrho);
    if (!run.file.empty())
        run.on_output(mhd::spectrum_output(run.file, f.u));
    run.advance(f, step, 3 * 8 * example::updated(f.s));
    run.report("time", st::current_time(grid));
};

int main(int argc, char** argv) {
    example::About const about{"mhd",
                               "Compressible magnetohydrodynamics: the Orszag-Tang vortex",
                               "cells per axis",
                               96,
                               250,
                               true,
                               "the Pencil Code's shock tube, and an Alfven wave",
                               400,
                               100,
                               "--spectrum",
                               "Write the kinetic energy's spectrum along x as rows of a CSV file"};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
