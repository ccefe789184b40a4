// A step of many light stages, in the manner of an ocean model's tracer advection. Along each axis in turn, it finds
// masked differences, limited slopes, MUSCL fluxes, and their divergence.
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

constexpr double dt = 0.1;

/// Returns the term's value `cells` further along the axis.
template <int Axis>
SURI_FN constexpr auto along(auto term, int cells) {
    return term(Axis == 0 ? cells : 0, Axis == 1 ? cells : 0, Axis == 2 ? cells : 0);
}

template <int Axis>
struct Difference {
    SURI_FN constexpr void operator()(auto jump, auto tracer, auto wet) const {
        next(jump) = wet * (along<Axis>(tracer, 1) - tracer);
    }
};

template <int Axis>
struct Slope {
    SURI_FN constexpr void operator()(auto slope, auto jump) const {
        auto const below = along<Axis>(jump, -1);
        auto const mean = 0.5 * (jump + below);
        auto const most = select(jump * below > 0, 2 * min(abs(jump), abs(below)), 0);
        next(slope) = max(min(mean, most), -most);
    }
};

template <int Axis>
struct Flux {
    SURI_FN constexpr void operator()(auto flux, auto tracer, auto slope, auto velocity) const {
        auto const u = velocity();
        next(flux) = u * select(u > 0, tracer + 0.5 * (1 - dt * u) * slope,
                                along<Axis>(tracer, 1) - 0.5 * (1 + dt * u) * along<Axis>(slope, 1));
    }
};

template <int Axis>
struct Advect {
    SURI_FN constexpr void operator()(auto tracer, auto flux) const {
        next(tracer) = tracer - dt * (flux - along<Axis>(flux, -1));
    }
};

double velocity_at(double x, double y, double z) {
    return 0.1 * std::sin(0.05 * x + 0.03 * y + 0.04 * z);
}

double wet_at(double x, double y, double z) {
    return std::hypot(x - 60, y - 60, z - 60) < 20 ? 0 : 1;
}

struct PlainTracer {
    explicit PlainTracer(long n)
        : tracer(n), wet(n), jump(n), slope(n), flux(n),
          velocity{plain::Block<double>(n), plain::Block<double>(n), plain::Block<double>(n)} {
        tracer.assign_with_ghosts(plain::ripple);
        wet.assign_with_ghosts(wet_at);
        for (auto const& component : velocity)
            component.assign_with_ghosts(velocity_at);
    }

    void advect(std::size_t axis, long pitch) const {
        double* const t = tracer.at(0, 0);
        double* const d = jump.at(0, 0);
        double* const s = slope.at(0, 0);
        double* const f = flux.at(0, 0);
        bench::for_cells(tracer, 0, [=, mask = wet.at(0, 0)](long i) { d[i] = mask[i] * (t[i + pitch] - t[i]); });
        bench::for_cells(tracer, 0, [=](long i) {
            double const least = 2 * std::min(std::abs(d[i]), std::abs(d[i - pitch]));
            double const most = d[i] * d[i - pitch] > 0 ? least : 0;
            s[i] = std::max(std::min(0.5 * (d[i] + d[i - pitch]), most), -most);
        });
        bench::for_cells(tracer, 0, [=, u = velocity[axis].at(0, 0)](long i) {
            double const from_below = t[i] + 0.5 * (1 - dt * u[i]) * s[i];
            double const from_above = t[i + pitch] - 0.5 * (1 + dt * u[i]) * s[i + pitch];
            f[i] = std::max(u[i], 0.0) * from_below + std::min(u[i], 0.0) * from_above;
        });
        bench::for_cells(tracer, 0, [=](long i) { t[i] -= dt * (f[i] - f[i - pitch]); });
    }

    void step() const {
        advect(0, 1);
        advect(1, tracer.row);
        advect(2, tracer.plane);
    }

    plain::Block<double> tracer, wet, jump, slope, flux;
    std::array<plain::Block<double>, 3> velocity;
};

void workload_tracer(benchmark::State& state) {
    constexpr int steps = 10;
    long const n = bench::at_run_time(160);
    auto const grid = bench::make_cube<bench::OneThread>(n);
    auto const field = [&](char const* name) { return st::make_field<double>(grid, name, st::even()); };
    auto const tracer = field("tracer");
    auto const wet = field("wet");
    auto const jump = field("jump");
    auto const slope = field("slope");
    auto const flux = field("flux");
    st::assign(tracer, plain::ripple);
    st::assign(wet, wet_at);
    auto const advect = [&]<int Axis>(std::integral_constant<int, Axis>) {
        auto const velocity = field("velocity");
        st::assign(velocity, velocity_at);
        return st::make_step(st::stage(Difference<Axis>{}, jump, tracer, wet), st::stage(Slope<Axis>{}, slope, jump),
                             st::stage(Flux<Axis>{}, flux, tracer, slope, velocity),
                             st::stage(Advect<Axis>{}, tracer, flux));
    };
    auto const step = st::make_step(advect(std::integral_constant<int, 0>{}), advect(std::integral_constant<int, 1>{}),
                                    advect(std::integral_constant<int, 2>{}));
    PlainTracer const plain(n);
    auto const ours = [&] { st::run(step, steps); };
    auto const baseline = bench::repeated(steps, [&] { plain.step(); });
    ours();
    baseline();
    if (bench::require(state, bench::agree_inside(tracer, plain.tracer, 2L * steps + 2, 1e-11), "the results differ"))
        bench::compare(state, bench::at_least(1.0), ours, baseline);
}

SURI_COMPARISON(workload_tracer, 5);

} // namespace
