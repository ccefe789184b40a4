// Glaciers grow on a mountain range. The equations are in equations/ice.hpp.
#include "common/stencil_run.hpp"
#include "equations/ice.hpp"

#include <cmath>
#include <filesystem>

namespace st = suri::stencil;

constexpr double halfar_start = 422.45;

/// Halfar's exact solution: a dome that spreads on a flat bed.
double halfar(double t, double x, double y) {
    double const s = t / halfar_start;
    return ice::dome(3600 * std::pow(s, -1.0 / 9), 750e3 * std::pow(s, 1.0 / 18), x, y);
}

/// On ±1200 km, with a point on the dome.
void check_dome(auto const& device, example::StencilRun& run, suri::Index points, std::string const& prefix) {
    double const h = 2400e3 / static_cast<double>(points - 1);
    double const end = halfar_start + 25'000;
    auto const axis = st::Axis{.cells = points, .length = 2400e3 + h, .origin = -1200e3 - h / 2};
    auto grid = st::make_grid(device, axis, axis);
    auto H = st::make_field<double>(grid, "H", st::even());
    auto exact = st::make_field<double>(grid, "exact");
    st::assign(H, [](double x, double y) { return halfar(halfar_start, x, y); });
    st::assign(exact, [&](double x, double y) { return halfar(end, x, y); });
    double const volume = st::sum(H);

    st::set_clock(grid, halfar_start);
    auto step = ice::make_step(grid, H, st::make_field<double>(grid, "bed", st::even()), st::make_scalar(grid, "dt"),
                               {0, 0, 0}, end, end);
    example::iterations_of(
        st::iterate(step, {.limit = run.steps, .every = 100}, [&] { return end - st::current_time(grid); }));
    run.report(prefix + "dome_height", st::max(H));
    run.report(prefix + "mean_error", st::sum_of(example::Distance{}, H, exact) / static_cast<double>(points * points));
    run.report(prefix + "volume_drift", st::sum(H) / volume - 1);
    if (prefix.empty()) {
        run.show(H);
        run.finish(H);
    }
}

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    if (run.reference) {
        check_dome(queue.device(), run, run.size, "");
        return check_dome(queue.device(), run, (run.size + 1) / 2, "coarse_");
    }
    auto const axis = st::Axis{.cells = run.size, .length = 200e3, .origin = -100e3};
    auto grid = st::make_grid(queue.device(), axis, axis);
    auto H = st::make_field<double>(grid, "H", st::even());
    auto bed = st::make_field<double>(grid, "bed", st::even());
    st::assign(bed, [](double x, double y) {
        double const valleys = std::cos(x / 7e3 + 2 * std::sin(y / 23e3)) * std::cos(y / 11e3);
        return (3000 + 500 * valleys) * std::exp(-(x * x + 2 * y * y) / 80e3 / 80e3);
    });
    if (auto const colon = run.file.rfind(':'); colon != std::string::npos && !std::filesystem::exists(run.file))
        suri::io::read_array(run.file.substr(0, colon), bed, {.dataset = run.file.substr(colon + 1)});
    else if (!run.file.empty())
        suri::io::read_array(run.file, bed);

    auto dt = st::make_scalar(grid, "dt");
    auto step = ice::make_step(grid, H, bed, dt, {.gradient = 0.005, .snow_line = 2300, .most = 1}, 1, HUGE_VAL);
    run.watch("years", [&] { return st::current_time(grid); });
    run.watch("thickest", [&] { return st::max(H); });
    run.show(H);
    run.advance({H, bed, dt}, step, example::updated(H) + example::read_only(bed));
};

int main(int argc, char** argv) {
    example::About const about{"shallow_ice",
                               "Glaciers on a mountain range",
                               "cells per axis",
                               256,
                               20'000,
                               true,
                               "Halfar's dome, at 20 km and at 40 km",
                               121,
                               100'000,
                               "--bed",
                               "Read the bed's heights in metres, indexed [y, x], from a NetCDF, HDF5 or .npy file"};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
