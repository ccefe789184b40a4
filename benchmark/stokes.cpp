#include "../example/equations/stokes.hpp"

#include "compare.hpp"
#include "plain_block.hpp"
#include "solver.hpp"

namespace {

namespace st = suri::stencil;

/// On cells of width 1, between free-slip walls. The shear stresses on those are zero, and so are never computed.
struct PlainStokes {
    explicit PlainStokes(long cells)
        : n(cells), p(n), vx(n), vy(n), vz(n), xx(n), yy(n), zz(n), xy(n), xz(n), yz(n), mu(n), g(n), a(n) {
        p.assign(plain::ripple_at);
        mu.assign(plain::ripple_at);
        g.assign([](long i, long j, long k) { return plain::ripple_at(j, k, i) / 4; });
        a.assign([](long i, long j, long k) { return plain::ripple_at(k, i, j) / 16; });
        for (auto const* field : {&mu, &g, &a})
            field->mirror();
    }

    void stress() const {
        long const size = n;
        long const row = p.row;
        long const plane = p.plane;
#pragma omp parallel for
        for (long k = 0; k < size; ++k) {
            for (long j = 0; j < size; ++j) {
                double const* __restrict const u = vx.at(0, j, k);
                double const* __restrict const v = vy.at(0, j, k);
                double const* __restrict const w = vz.at(0, j, k);
                double const* __restrict const viscosity = mu.at(0, j, k);
                double const* __restrict const modulus = g.at(0, j, k);
                double* __restrict const pressure = p.at(0, j, k);
                double* __restrict const txx = xx.at(0, j, k);
                double* __restrict const tyy = yy.at(0, j, k);
                double* __restrict const tzz = zz.at(0, j, k);
                double* __restrict const txy = xy.at(0, j, k);
                double* __restrict const txz = xz.at(0, j, k);
                double* __restrict const tyz = yz.at(0, j, k);
#pragma omp simd
                for (long i = 0; i < size; ++i) {
                    double const exx = u[i + 1] - u[i];
                    double const eyy = v[i + row] - v[i];
                    double const ezz = w[i + plane] - w[i];
                    double const G = modulus[i];
                    double const keep = viscosity[i] / (viscosity[i] + G);
                    pressure[i] -= G * (exx + eyy + ezz);
                    txx[i] = (txx[i] + 2 * G * exx) * keep;
                    tyy[i] = (tyy[i] + 2 * G * eyy) * keep;
                    tzz[i] = (tzz[i] + 2 * G * ezz) * keep;
                    txy[i] = shear(txy[i], u[i] - u[i - row] + v[i] - v[i - 1], modulus + i, viscosity + i, 1, row);
                    txz[i] = shear(txz[i], u[i] - u[i - plane] + w[i] - w[i - 1], modulus + i, viscosity + i, 1, plane);
                    tyz[i] =
                        shear(tyz[i], v[i] - v[i - plane] + w[i] - w[i - row], modulus + i, viscosity + i, row, plane);
                }
            }
        }
    }

    static double shear(double old, double strain, double const* modulus, double const* viscosity, long a, long b) {
        double const G = 0.25 * (modulus[0] + modulus[-a] + modulus[-b] + modulus[-a - b]);
        double const mean = 0.25 * (viscosity[0] + viscosity[-a] + viscosity[-b] + viscosity[-a - b]);
        return (old + G * strain) * mean / (mean + G);
    }

    void move() const {
        long const size = n;
        long const row = p.row;
        long const plane = p.plane;
#pragma omp parallel for
        for (long k = 0; k < size; ++k) {
            for (long j = 0; j < size; ++j) {
                double* __restrict const u = vx.at(0, j, k);
                double* __restrict const v = vy.at(0, j, k);
                double* __restrict const w = vz.at(0, j, k);
                double const* __restrict const m = a.at(0, j, k);
                double const* __restrict const pr = p.at(0, j, k);
                double const* __restrict const txx = xx.at(0, j, k);
                double const* __restrict const tyy = yy.at(0, j, k);
                double const* __restrict const tzz = zz.at(0, j, k);
                double const* __restrict const txy = xy.at(0, j, k);
                double const* __restrict const txz = xz.at(0, j, k);
                double const* __restrict const tyz = yz.at(0, j, k);
#pragma omp simd
                for (long i = 0; i < size; ++i) {
                    u[i] += 0.5 * (m[i] + m[i - 1]) *
                            (txx[i] - txx[i - 1] + txy[i + row] - txy[i] + txz[i + plane] - txz[i] - pr[i] + pr[i - 1]);
                    v[i] +=
                        0.5 * (m[i] + m[i - row]) *
                        (txy[i + 1] - txy[i] + tyy[i] - tyy[i - row] + tyz[i + plane] - tyz[i] - pr[i] + pr[i - row]);
                    w[i] +=
                        0.5 * (m[i] + m[i - plane]) *
                        (txz[i + 1] - txz[i] + tyz[i + row] - tyz[i] + tzz[i] - tzz[i - plane] - pr[i] + pr[i - plane]);
                }
            }
        }
    }

    void fill_walls() const {
        int axis = 0;
        for (auto const* velocity : {&vx, &vy, &vz}) {
            velocity->copy_layer(axis, 0, 0, 0);
            velocity->mirror(axis++);
        }
    }

    long n;
    plain::Block<double> p, vx, vy, vz, xx, yy, zz, xy, xz, yz, mu, g, a;
};

void stokes_256(benchmark::State& state) {
    long const n = bench::at_run_time(256);
    auto const grid = bench::make_cube<suri::AccOpenMp>(n);
    auto const flow =
        stokes::make_flow(st::make_field<double>(grid, "P"),
                          st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(0), st::even()),
                          st::make_tensor_field<double>(grid, "tau", st::edges));
    auto const medium = stokes::make_medium(grid);
    st::assign(flow.P, plain::ripple);
    st::assign(medium.mu, plain::ripple);
    st::assign(medium.G, [](double x, double y, double z) { return plain::ripple(y, z, x) / 4; });
    st::assign(medium.a, [](double x, double y, double z) { return plain::ripple(z, x, y) / 16; });
    auto const step =
        st::make_step(st::stage(stokes::Stress{}, flow, medium), st::stage(stokes::Move{}, flow, medium.a));

    PlainStokes const plain(n);
    auto const baseline = [&] {
        plain.stress();
        plain.move();
    };
    for (int i = 0; i < bench::checked_steps; ++i) {
        baseline();
        plain.fill_walls();
    }
    st::run(step, bench::checked_steps, bench::step_by_step);
    if (bench::require(state, bench::agree(st::gather(flow.P), plain.p.cells(), 1e-12), "the results differ"))
        bench::compare(
            state, bench::at_least(1.0), [&] { st::run(step, 1, bench::step_by_step); }, baseline,
            static_cast<double>(n * n * n * 23 * 8));
}

SURI_COMPARISON(stokes_256, 20);

} // namespace
