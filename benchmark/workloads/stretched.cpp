// Diffusion on three stretched axes, against the same functor on equal cells, and against a loop with metric arrays.
#include "workload.hpp"

#include <numbers>

namespace {

namespace st = suri::stencil;

template <int Order>
struct Conduct {
    SURI_FN constexpr void operator()(auto T, auto dt) const { next(T) = T + dt * st::laplace<Order>(T); }
};

constexpr double dt = 0.02;
constexpr int steps = 32;

st::Axis equal_cells(long n) {
    return {.cells = n, .length = static_cast<double>(n)};
}

/// The cells at the walls are half as wide as the mean.
st::StretchedAxis crowded_at_walls(long n) {
    double const k = 2 * std::numbers::pi / static_cast<double>(n);
    return st::stretched(equal_cells(n), [=](double s) { return s - 0.5 * std::sin(k * s) / k; });
}

template <int Order = 2>
auto make_conduction(auto const& axis, st::Boundary const& walls = st::even()) {
    auto const T = st::make_field<double>(st::make_grid<suri::AccOpenMp>(axis, axis, axis), "T", walls);
    st::assign(T, [](double x, double y, double z) { return std::sin(x + y * z); });
    return std::pair(T, st::make_step(st::stage(Conduct<Order>{}, T, dt)));
}

/// Holds the weights of a cell's lower and upper neighbour along one axis, times dt.
struct Metrics {
    Metrics(std::vector<double> const& centres, std::vector<double> const& faces)
        : below(centres.size()), above(centres.size()) {
        for (std::size_t i = 0; i + 1 < centres.size(); ++i) {
            above[i] = dt / (centres[i + 1] - centres[i]) / (faces[i + 1] - faces[i]);
            below[i + 1] = dt / (centres[i + 1] - centres[i]) / (faces[i + 2] - faces[i + 1]);
        }
    }

    std::vector<double> below;
    std::vector<double> above;
};

/// The weights beyond the walls are zero, so this loop needs no ghosts.
void conduct(plain::Block<double>& field, plain::Block<double>& spare, Metrics const& metrics) {
    long const n = field.n;
    long const row = field.row;
    long const plane = field.plane;
    double const* __restrict const below = metrics.below.data();
    double const* __restrict const above = metrics.above.data();
#pragma omp parallel for
    for (long k = 0; k < n; ++k) {
        for (long j = 0; j < n; ++j) {
            double const* __restrict const t = field.at(0, j, k);
            double* __restrict const next = spare.at(0, j, k);
#pragma omp simd
            for (long i = 0; i < n; ++i)
                next[i] = t[i] + below[i] * (t[i - 1] - t[i]) + above[i] * (t[i + 1] - t[i]) +
                          below[j] * (t[i - row] - t[i]) + above[j] * (t[i + row] - t[i]) +
                          below[k] * (t[i - plane] - t[i]) + above[k] * (t[i + plane] - t[i]);
        }
    }
    std::swap(field, spare);
}

void against_equal_cells(benchmark::State& state, long n, int count, st::RunOptions const& options) {
    auto const stretched = make_conduction(crowded_at_walls(bench::at_run_time(n))).second;
    auto const uniform = make_conduction(equal_cells(bench::at_run_time(n))).second;
    bench::compare(
        state, bench::at_least(0.85), [&] { st::run(stretched, count, options); },
        [&] { st::run(uniform, count, options); }, static_cast<double>(n * n * n * count * 2 * 8));
}

void stretched_against_uniform(benchmark::State& state) {
    against_equal_cells(state, 384, steps, {});
}

void stretched_against_uniform_unfused(benchmark::State& state) {
    against_equal_cells(state, 384, 4, {.fused_steps = 1});
}

void stretched_against_uniform_in_cache(benchmark::State& state) {
    against_equal_cells(state, 48, 1000, {});
}

void stretched_against_loop(benchmark::State& state) {
    long const n = bench::at_run_time(384);
    auto const ours = make_conduction(crowded_at_walls(n));
    auto const faces = st::make_field<double>(st::make_grid<suri::AccOpenMp>(crowded_at_walls(n)), "faces", st::face_x);
    Metrics const metrics(st::coordinates(ours.first, 0), st::coordinates(faces, 0));
    plain::Block<double> field(n, 3, 1);
    plain::Block<double> spare(n, 3, 1);
    auto const start = st::gather(ours.first);
    for (long row = 0; row < n * n; ++row)
        std::copy_n(start.begin() + row * n, n, field.at(0, row % n, row / n));
    auto const baseline = bench::repeated(steps, [&] { conduct(field, spare, metrics); });
    st::run(ours.second, steps);
    baseline();
    if (bench::require(state, bench::agree_inside(ours.first, field, 0, 1e-13), "the results differ"))
        bench::compare(
            state, bench::at_least(1), [&] { st::run(ours.second, steps); }, baseline,
            static_cast<double>(n * n * n * steps * 2 * 8));
}

void fitted_walls_against_mirrors(benchmark::State& state) {
    auto const fitted = make_conduction<4>(equal_cells(bench::at_run_time(384)), st::dirichlet<4>(0)).second;
    auto const mirrors = make_conduction<4>(equal_cells(bench::at_run_time(384)), st::dirichlet(0)).second;
    bench::compare(state, bench::at_least(0.7), [&] { st::run(fitted, steps); }, [&] { st::run(mirrors, steps); });
}

SURI_COMPARISON(stretched_against_uniform, 9);
SURI_COMPARISON(stretched_against_uniform_unfused, 9);
SURI_COMPARISON(stretched_against_uniform_in_cache, 15);
SURI_COMPARISON(stretched_against_loop, 5);
SURI_COMPARISON(fitted_walls_against_mirrors, 9);

} // namespace
