// Mantle convection in a box heated from below: ∂T/∂t + V·∇T = ∇²T, where V is the Stokes flow that the buoyancy Ra T
// drives through a viscosity exp(−b T). Each time step first iterates that flow to convergence.
#include "common/stencil_run.hpp"
#include "equations/stokes.hpp"

namespace st = suri::stencil;
using std::numbers::pi;

SURI_FN constexpr auto net_force(auto const& flow, auto T, auto Ra) {
    return stokes::force(flow) + st::Vector{0, Ra * avg_y(T - 0.5)};
}

struct Rise {
    SURI_FN constexpr void operator()(auto flow, auto a, auto T, auto Ra) const {
        next(flow.V) = flow.V + avg_to(flow.V, a) * net_force(flow, T, Ra);
    }
};

struct Imbalance {
    SURI_FN constexpr auto operator()(auto /*points*/, auto flow, auto T, auto Ra) const {
        return abs(net_force(flow, T, Ra).y) / Ra;
    }
};

struct Soften {
    SURI_FN constexpr void operator()(auto mu, auto T, auto b) const { next(mu) = exp(-b * T); }
};

struct Speed {
    SURI_FN constexpr void operator()(auto fastest, auto V) const { next(fastest) = abs(avg_x(V.x)) + abs(avg_y(V.y)); }
};

struct ChooseStep {
    SURI_FN constexpr void operator()(auto dt, auto fastest, auto h) const {
        next(dt) = 1 / (3.5 / (h * h) + fastest / h);
    }
};

struct Heat {
    SURI_FN constexpr void operator()(auto T, auto V) const { rate(T) = laplace(T) - upwind<3>(avg_to(T, V), T); }
};

struct Diagnose {
    SURI_FN constexpr void operator()(auto loss, auto squares, auto T, auto V) const {
        next(loss) = -ddy(T)(0, 1);
        next(squares) = dot(V(), V());
    }
};

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    double const Ra = run.reference ? 1e4 : 2e5;
    double const b = run.reference ? 0 : std::numbers::ln10;
    suri::Index const n = run.size;
    suri::Index const wide = run.reference ? 1 : 2;
    auto grid = st::make_grid(queue.device(), st::Axis{.cells = wide * n, .length = static_cast<double>(wide)},
                              st::Axis{.cells = n});

    auto T =
        st::make_field<double>(grid, "T", {.x = st::even(), .y_low = st::dirichlet(1), .y_high = st::dirichlet(0)});
    st::assign(T, [](double x, double y) { return 1 - y + 0.1 * std::cos(pi * x) * std::sin(pi * y); });
    auto V = st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(0), st::even()); // free slip
    auto flow =
        stokes::make_flow(st::make_field<double>(grid, "P"), V, st::make_tensor_field<double>(grid, "tau", st::edges));
    auto medium = stokes::make_medium(grid);
    auto dt = st::make_scalar(grid, "dt");
    auto fastest = st::make_scalar(grid, "fastest");

    auto prepare =
        st::make_step(st::stage(Soften{}, medium.mu, T, b),
                      st::stage(stokes::Tune{}, medium.G, medium.a, medium.mu, stokes::wave_speed(grid), 1.0));
    auto relax = st::make_step(st::stage(stokes::Stress{}, flow, medium), st::stage(Rise{}, flow, medium.a, T, Ra));
    auto transport =
        st::make_step(st::stage(Speed{}, st::max_over(T).into(fastest), V),
                      st::stage(ChooseStep{}, dt, fastest, st::spacing(grid)[1]), st::rk3(dt, st::stage(Heat{}, T, V)));

    auto iterations = st::make_scalar(grid, "iterations");
    auto const totals = [&] {
        return st::reduce(Diagnose{}, st::sum_over(within(T, {{0, n - 1}, {wide * n, n}})), st::sum_over(T), T, V);
    };
    run.watch("iterations", [&] { return value(iterations); });
    run.watch("nusselt", [&] { return totals()[0] / static_cast<double>(wide * n); });
    run.watch("vrms", [&] { return std::sqrt(totals()[1] / static_cast<double>(wide * n * n)); });
    run.show(T);
    run.loop({T, flow, iterations}, [&] {
        st::run(prepare);
        auto const result = st::iterate(relax, {.tolerance = 1e-4, .limit = 1000 * n},
                                        [&] { return st::max_of(Imbalance{}, inner(V.y, {0, 1}), flow, T, Ra); });
        st::assign(iterations, value(iterations) + example::iterations_of(result));
        st::run(transport);
    });
    run.report("time", st::current_time(grid));
};

int main(int argc, char** argv) {
    example::About const about{"convection",
                               "Mantle convection, heated from below",
                               "cells in height",
                               64,
                               700,
                               true,
                               "case 1a of Blankenbach et al. (1989), to its steady state",
                               32,
                               1600};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
