// The wave equation as seismologists write it: leapfrog in time, eighth order in space, and floats.
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

/// Overwrites the older of two time levels with the next one. `courant` is (c dt / h)².
struct Leap {
    SURI_FN constexpr void operator()(auto older, auto u, auto courant) const {
        next(older) = 2 * u - older + courant * st::laplace<8>(u);
    }
};

double courant_at(double x, double y, double z) {
    return 0.05 * plain::ripple(x, y, z);
}

void leap(plain::Block<float> const& older, plain::Block<float> const& now, plain::Block<float> const& courant) {
    bench::for_cells(
        now, 0,
        [old = older.at(0, 0), u = now.at(0, 0), c = courant.at(0, 0), row = now.row, plane = now.plane](long i) {
            auto const ring = [&](long r) SURI_ALWAYS_INLINE {
                return u[i - r] + u[i + r] + u[i - r * row] + u[i + r * row] + u[i - r * plane] + u[i + r * plane];
            };
            old[i] = 2 * u[i] - old[i] +
                     c[i] * (-205.0F / 24 * u[i] + 8.0F / 5 * ring(1) - 1.0F / 5 * ring(2) + 8.0F / 315 * ring(3) -
                             1.0F / 560 * ring(4));
        });
}

void workload_leapfrog(benchmark::State& state) {
    constexpr int steps = 16;
    long const n = bench::at_run_time(192);
    auto const grid = bench::make_cube<bench::OneThread>(n);
    auto const make = [&](char const* name, auto function) {
        auto const field = st::make_field<float>(grid, name, st::even());
        st::assign(field, function);
        plain::Block<float> block(n, 3, 4);
        block.assign_with_ghosts(function);
        return std::pair(field, std::move(block));
    };
    auto const even = make("even", plain::ripple);
    auto const odd = make("odd", plain::ripple);
    auto const courant = make("courant", courant_at);
    auto const step = st::make_step(st::stage(Leap{}, odd.first, even.first, courant.first),
                                    st::stage(Leap{}, even.first, odd.first, courant.first));
    auto const plain_step = [&] {
        leap(odd.second, even.second, courant.second);
        leap(even.second, odd.second, courant.second);
    };
    st::run(step, bench::checked_steps);
    bench::repeated(bench::checked_steps, plain_step)();
    if (bench::require(state, bench::agree_inside(even.first, even.second, 8L * bench::checked_steps, 1e-4),
                       "the results differ"))
        bench::compare(state, bench::at_least(1.3), [&] { st::run(step, steps); }, bench::repeated(steps, plain_step));
}

SURI_COMPARISON(workload_leapfrog, 7);

} // namespace
