// Pure shear round a weak circular inclusion, set up as in PTsolvers' PseudoTransientStokes.jl. That has no ghosts: the
// outermost rows of its fields are real points, which stages of their own set.
#pragma once

#include "equations/stokes.hpp"

#include <algorithm>

namespace stokes {

template <int X, int Y>
struct Copy {
    SURI_FN constexpr void operator()(auto F) const { next(F) = F(X, Y); }
};

/// Two stages that give the outermost rows across an axis the values of the rows next to them.
template <int Axis>
auto copy_rims(auto const& F) {
    suri::Box<2> low{{}, extents(F)};
    suri::Box<2> high = low;
    low.hi[Axis] = 1;
    high.lo[Axis] = high.hi[Axis] - 1;
    return st::make_step(st::stage(Copy<1 - Axis, Axis>{}, within(F, low)),
                         st::stage(Copy<Axis - 1, -Axis>{}, within(F, high)));
}

struct Smooth {
    SURI_FN constexpr void operator()(auto mu, auto h) const { next(mu) = mu + h * h / 4.1 * laplace(mu); }
};

struct SquaredResiduals {
    SURI_FN constexpr void operator()(auto x, auto y, auto mass, auto flow) const {
        next(x) = pow(force(flow).x, 2);
        next(y) = pow(force(flow).y, 2);
        next(mass) = pow(div(flow.V), 2);
    }
};

inline constexpr double side = 10;

/// The flow, and a step that is one iteration.
auto make_inclusion(auto const& device, suri::Index cells) {
    auto const axis = st::Axis{.cells = cells, .length = side, .origin = -side / 2};
    auto grid = st::make_grid(device, axis, axis);
    auto P = st::make_field<double>(grid, "P");
    auto V = st::make_vector_field<double>(grid, "V", st::faces);
    auto tau = st::make_tensor_field<double>(grid, "tau", st::edges);
    st::assign(V.x, [](double x, double) { return -x; });
    st::assign(V.y, [](double, double y) { return y; });

    auto medium = make_medium(grid);
    auto const& [mu, G, a] = medium;
    st::assign(mu, [](double x, double y) { return x * x + y * y < 1 ? 1e-3 : 1; });
    st::run(st::make_step(st::stage(Smooth{}, inner(mu), st::spacing(grid)[0])), 10);
    st::run(st::make_step(st::stage(Tune{}, G, a, mu, wave_speed(grid), side), copy_rims<0>(G), copy_rims<1>(G),
                          copy_rims<0>(a), copy_rims<1>(a)));

    auto flow = make_flow(P, inner(V), st::Tensor{tau.xx, tau.yy, inner(tau.xy)});
    return std::pair(flow, st::make_step(st::stage(Stress{}, flow, medium), st::stage(Move{}, flow, a),
                                         copy_rims<1>(V.x), copy_rims<0>(V.y)));
}

/// The largest root mean square among the three equations, in units of the solution's ranges.
double residual(auto const& flow) {
    auto const& [P, V, tau] = flow;
    auto const [x, y, mass] =
        st::reduce(SquaredResiduals{}, st::sum_over(V.x), st::sum_over(V.y), st::sum_over(P), flow);
    auto const rms = [](double sum, auto const& F) {
        return std::sqrt(sum / static_cast<double>(product(extents(F))));
    };
    double const pressures = st::max(P) - st::min(P);
    return side * std::max({rms(x, V.x) / pressures, rms(y, V.y) / pressures, rms(mass, P) / side});
}

} // namespace stokes
