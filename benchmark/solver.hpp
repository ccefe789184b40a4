#pragma once

#include "plain.hpp"

#include <suri/stencil.hpp>

namespace bench {

namespace st = suri::stencil;

inline constexpr double rate = 0.125;
inline constexpr int checked_steps = 3;
inline st::RunOptions const step_by_step{.fused_steps = 1};

struct Diffuse {
    SURI_FN constexpr void operator()(auto T, auto diffusivity, auto dt) const {
        next(T) = T + dt * diffusivity * laplace(T);
    }
};

struct Jacobi {
    SURI_FN constexpr void operator()(auto T) const { next(T) = 0.25 * (T(-1, 0) + T(1, 0) + T(0, -1) + T(0, 1)); }
};

/// n³ cells of width 1.
template <class Acc>
auto make_cube(long n) {
    st::Axis const axis{.cells = n, .length = static_cast<double>(n)};
    return st::make_grid<Acc>(axis, axis, axis);
}

/// Diffusion of `plain::ripple` in an insulated cube: the field, and its step.
template <class T, class Acc>
auto make_diffusion(long n) {
    auto const field = st::make_field<T>(make_cube<Acc>(n), "T", st::neumann(0.0));
    st::assign(field, plain::ripple);
    return std::pair(field, st::make_step(st::stage(Diffuse{}, field, 1.0, rate)));
}

/// The cells after `steps` steps of the plain loop, with its walls filled.
inline std::vector<double> plain_diffusion(long n, int steps) {
    plain::Cube<double> field(n);
    plain::Cube<double> spare(n);
    field.assign(plain::ripple);
    for (int step = 0; step < steps; ++step) {
        plain::diffuse(field, spare, rate);
        field.insulate();
    }
    return field.cells();
}

} // namespace bench
