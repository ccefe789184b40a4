// Fused steps in two dimensions, against plain loops.
#include "../../example/equations/stokes.hpp"
#include "../compare.hpp"
#include "../solver.hpp"

namespace {

namespace st = suri::stencil;
using Acc = suri::AccOpenMp;

constexpr int steps = 32;

double ripple(double x, double y) {
    return plain::ripple(x, y, 0.5);
}

/// n² cells of width 1 inside ghosts. Its rows are aligned, and no power of two apart.
struct Plane {
    explicit Plane(long cells) : n(cells), row(cells + 24), values(row * (cells + 3)) {}

    double* at(long j) const { return values.data() + (j + 1) * row + 8; }

    void assign(auto function) const {
        for (long j = 0; j < n; ++j)
            for (long i = 0; i < n; ++i)
                at(j)[i] = function(static_cast<double>(i) + 0.5, static_cast<double>(j) + 0.5);
    }

    /// Whether the field has the same cells, away from the walls, which this does not fill.
    bool matches(auto const& field) const {
        constexpr long rim = 2 * steps + 2;
        std::vector<double> inside;
        for (long j = rim; j < n - rim; ++j)
            inside.insert(inside.end(), at(j) + rim, at(j) + n - rim);
        return bench::agree(st::gather(field, {{rim, rim}, {n - rim, n - rim}}), inside, 1e-11);
    }

    long n;
    long row;
    plain::Array<double> values;
};

auto square(long n) {
    st::Axis const axis{.cells = n, .length = static_cast<double>(n)};
    return st::make_grid<Acc>(axis, axis);
}

void compare(benchmark::State& state, double target, auto const& step, auto const& field, auto const& plain_step,
             Plane const& result, long bytes_per_point) {
    auto const ours = [&] { st::run(step, steps); };
    auto const baseline = [&] {
        for (int i = 0; i < steps; ++i)
            plain_step();
    };
    ours();
    baseline();
    if (bench::require(state, result.matches(field), "the results differ"))
        bench::compare(state, bench::at_least(target), ours, baseline,
                       static_cast<double>(result.n * result.n * bytes_per_point * steps));
}

void fused_jacobi_8192(benchmark::State& state) {
    long const n = bench::at_run_time(8192);
    auto const T = st::make_field<double>(square(n), "T", st::neumann(0.0));
    st::assign(T, ripple);
    Plane now(n);
    Plane next(n);
    now.assign(ripple);
    auto const relax = [&] {
        long const row = now.row;
#pragma omp parallel for
        for (long j = 0; j < n; ++j) {
            double const* __restrict const from = now.at(j);
            double* __restrict const to = next.at(j);
#pragma omp simd
            for (long i = 0; i < n; ++i)
                to[i] = 0.25 * (from[i - 1] + from[i + 1] + from[i - row] + from[i + row]);
        }
        std::swap(now, next);
    };
    compare(state, 2.5, st::make_step(st::stage(bench::Jacobi{}, T)), T, relax, now, 16);
}

struct PlainStokes {
    explicit PlainStokes(long cells) : n(cells), p(n), vx(n), vy(n), xx(n), yy(n), xy(n), mu(n), g(n), a(n) {}

    void operator()() const {
        long const size = n;
        long const row = p.row;
#pragma omp parallel for
        for (long j = 0; j < size; ++j) {
            double const* __restrict const u = vx.at(j);
            double const* __restrict const v = vy.at(j);
            double const* __restrict const viscosity = mu.at(j);
            double const* __restrict const G = g.at(j);
            double* __restrict const pressure = p.at(j);
            double* __restrict const txx = xx.at(j);
            double* __restrict const tyy = yy.at(j);
            double* __restrict const txy = xy.at(j);
#pragma omp simd
            for (long i = 0; i < size; ++i) {
                double const exx = u[i + 1] - u[i];
                double const eyy = v[i + row] - v[i];
                double const keep = viscosity[i] / (viscosity[i] + G[i]);
                double const modulus = 0.25 * (G[i] + G[i - 1] + G[i - row] + G[i - row - 1]);
                double const mean =
                    0.25 * (viscosity[i] + viscosity[i - 1] + viscosity[i - row] + viscosity[i - row - 1]);
                pressure[i] -= G[i] * (exx + eyy);
                txx[i] = (txx[i] + 2 * G[i] * exx) * keep;
                tyy[i] = (tyy[i] + 2 * G[i] * eyy) * keep;
                txy[i] = (txy[i] + modulus * (u[i] - u[i - row] + v[i] - v[i - 1])) * mean / (mean + modulus);
            }
        }
#pragma omp parallel for
        for (long j = 0; j < size; ++j) {
            double* __restrict const u = vx.at(j);
            double* __restrict const v = vy.at(j);
            double const* __restrict const m = a.at(j);
            double const* __restrict const pr = p.at(j);
            double const* __restrict const txx = xx.at(j);
            double const* __restrict const tyy = yy.at(j);
            double const* __restrict const txy = xy.at(j);
#pragma omp simd
            for (long i = 0; i < size; ++i) {
                u[i] += 0.5 * (m[i] + m[i - 1]) * (txx[i] - txx[i - 1] + txy[i + row] - txy[i] - pr[i] + pr[i - 1]);
                v[i] += 0.5 * (m[i] + m[i - row]) * (txy[i + 1] - txy[i] + tyy[i] - tyy[i - row] - pr[i] + pr[i - row]);
            }
        }
    }

    long n;
    Plane p, vx, vy, xx, yy, xy, mu, g, a;
};

void fused_stokes_4096(benchmark::State& state) {
    long const n = bench::at_run_time(4096);
    auto const grid = square(n);
    auto const flow =
        stokes::make_flow(st::make_field<double>(grid, "P"),
                          st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(0), st::even()),
                          st::make_tensor_field<double>(grid, "tau", st::edges));
    auto const medium = stokes::make_medium(grid);
    PlainStokes const plain(n);
    auto const assign = [](auto const& field, Plane const& plane, double scale) {
        auto const function = [=](double x, double y) { return scale * ripple(x, y * scale); };
        st::assign(field, function);
        plane.assign(function);
    };
    assign(flow.P, plain.p, 2);
    assign(medium.mu, plain.mu, 1);
    assign(medium.G, plain.g, 0.25);
    assign(medium.a, plain.a, 0.0625);
    auto const step =
        st::make_step(st::stage(stokes::Stress{}, flow, medium), st::stage(stokes::Move{}, flow, medium.a));
    compare(state, 1.8, step, flow.P, plain, plain.p, 15L * 8);
}

SURI_COMPARISON(fused_jacobi_8192, 7);
SURI_COMPARISON(fused_stokes_4096, 5);

} // namespace
