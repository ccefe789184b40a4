// An ice sheet on a rough bed, and its step's T_eff against the triad, for any backend.
#pragma once

#include "../example/equations/ice.hpp"
#include "compare.hpp"
#include "solver.hpp"

namespace bench {

inline constexpr double ice_spacing = 1000;
inline constexpr ice::Climate<> climate{.gradient = 0.01, .snow_line = 300, .most = 1};

inline double ice_thickness(double i, double j) {
    return 200 * plain::ripple(0.01 * i, 0.01 * j, 0);
}

inline double ice_bed(double i, double j) {
    return 20 * plain::ripple(j, i, 0);
}

/// The thickness, and its step.
template <class Acc>
auto make_ice(long n) {
    st::Axis const axis{.cells = n, .length = ice_spacing * static_cast<double>(n)};
    auto const grid = st::make_grid<Acc>(axis, axis);
    auto const H = st::make_field<double>(grid, "H", st::even());
    auto const bed = st::make_field<double>(grid, "bed", st::even());
    auto const index = [](double x) { return std::floor(x / ice_spacing); };
    st::assign(H, [&](double x, double y) { return ice_thickness(index(x), index(y)); });
    st::assign(bed, [&](double x, double y) { return ice_bed(index(x), index(y)); });
    return std::pair(H, ice::make_step(grid, H, bed, st::make_scalar(grid, "dt"), climate, 1, HUGE_VAL));
}

/// A triad of as many points moves the bytes that T_eff counts, so the ratio of speeds is T_eff over its bandwidth.
template <class Acc>
void compare_ice_with_triad(benchmark::State& state, long n, int steps, std::function<void()> const& triad) {
    auto const ice = make_ice<Acc>(n);
    compare(
        state, at_least(0.75), [&] { st::run(ice.second, steps, step_by_step); }, triad,
        static_cast<double>(n * n * steps * 3 * 8));
}

} // namespace bench
