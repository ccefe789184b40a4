// Pure shear round a weak sphere, between free-slip walls. The equations are in equations/stokes.hpp.
#include "common/stencil_run.hpp"
#include "equations/stokes.hpp"

namespace st = suri::stencil;

struct Imbalance {
    SURI_FN constexpr void operator()(auto momentum, auto mass, auto flow) const {
        auto const force = abs(stokes::force(flow))();
        next(momentum) = max(force.x, max(force.y, force.z));
        next(mass) = abs(div(flow.V));
    }
};

struct Stretch {
    SURI_FN constexpr auto operator()(auto /*cells*/, auto V) const { return ddy(V.y); }
};

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    auto const axis = st::Axis{.cells = run.size, .length = 10, .origin = -5};
    auto grid = st::make_grid(queue.device(), axis, axis, axis);

    auto const slip = st::even();
    st::Vector const V{st::make_field<double>(grid, "V.x", st::face_x,
                                              {.x_low = st::dirichlet(5), .x_high = st::dirichlet(-5), .others = slip}),
                       st::make_field<double>(grid, "V.y", st::face_y,
                                              {.y_low = st::dirichlet(-5), .y_high = st::dirichlet(5), .others = slip}),
                       st::make_field<double>(grid, "V.z", st::face_z, {.z = st::dirichlet(0), .others = slip})};
    st::assign(V.x, [](double x, double, double) { return -x; });
    st::assign(V.y, [](double, double y, double) { return y; });
    auto P = st::make_field<double>(grid, "P");
    auto flow = stokes::make_flow(P, V, st::make_tensor_field<double>(grid, "tau", st::edges));

    auto medium = stokes::make_medium(grid);
    double const h = st::spacing(grid)[0];
    st::assign(medium.mu, [&](double x, double y, double z) {
        // The iteration is stable only if the viscosity changes little from cell to cell.
        return 0.75 + 0.25 * std::tanh(2 * (std::sqrt(x * x + y * y + z * z) - 1.5) / h);
    });
    st::run(st::stage(stokes::Tune{}, medium.G, medium.a, medium.mu, stokes::wave_speed(grid), axis.length));

    auto step = st::make_step(st::stage(stokes::Stress{}, flow, medium), st::stage(stokes::Move{}, flow, medium.a));
    run.watch("residual", [&] {
        auto const [momentum, mass] = st::reduce(Imbalance{}, st::max_over(inner(P)), st::max_over(P), flow);
        return std::max(momentum, mass);
    });
    // Eshelby's result for a sphere of half the viscosity, far from walls, is 5/4 of the far field's rate.
    suri::Vec<3> const centre = suri::Vec<3>::all(run.size / 2);
    run.watch("strain_rate_inside", [&] { return st::sum_of(Stretch{}, within(P, {centre, centre + 1}), V); });
    run.show(P);
    run.advance(flow, step, 10 * example::updated(P) + 3 * example::read_only(P));
};

int main(int argc, char** argv) {
    example::About const about{"stokes3d", "Stokes flow round a weak sphere", "cells per axis", 64, 1200, true};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
