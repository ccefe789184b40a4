#include "compare.hpp"
#include "fused/cases.hpp"
#include "plain_block.hpp"

namespace {

namespace st = suri::stencil;

constexpr float dt = bench::acoustic_dt;
using bench::sponge;

/// On cells of width 1.
struct PlainAcoustic {
    explicit PlainAcoustic(long cells) : n(cells), p(n), vx(n), vy(n), vz(n), c(n), at_cell(n), at_face(n) {
        p.assign(plain::ripple_at);
        c.assign(plain::ripple_at);
        for (long i = 0; i < n; ++i) {
            at_cell.data()[i] = static_cast<float>(sponge(static_cast<double>(i) + 0.5));
            at_face.data()[i] = i == 0 ? 0 : (at_cell.data()[i - 1] + at_cell.data()[i]) / 2; // 0 holds the wall still
        }
    }

    /// Half a cell below point `i`.
    static float difference(float const* f, long i, long pitch) {
        return 9.0F / 8 * (f[i] - f[i - pitch]) - 1.0F / 24 * (f[i + pitch] - f[i - 2 * pitch]);
    }

    void accelerate() const {
        long const size = n;
        long const row = p.row;
        long const plane = p.plane;
        float const* __restrict const cell = at_cell.data();
        float const* __restrict const face = at_face.data();
#pragma omp parallel for
        for (long k = 0; k < size; ++k) {
            for (long j = 0; j < size; ++j) {
                float const* __restrict const pressure = p.at(0, j, k);
                float* __restrict const x = vx.at(0, j, k);
                float* __restrict const y = vy.at(0, j, k);
                float* __restrict const z = vz.at(0, j, k);
                float const keep_x = cell[j] * cell[k];
                float const keep_y = face[j] * cell[k];
                float const keep_z = cell[j] * face[k];
#pragma omp simd
                for (long i = 0; i < size; ++i) {
                    x[i] = face[i] * keep_x * (x[i] - dt * difference(pressure, i, 1));
                    y[i] = cell[i] * keep_y * (y[i] - dt * difference(pressure, i, row));
                    z[i] = cell[i] * keep_z * (z[i] - dt * difference(pressure, i, plane));
                }
            }
        }
    }

    void compress() const {
        long const size = n;
        long const row = p.row;
        long const plane = p.plane;
        float const* __restrict const cell = at_cell.data();
#pragma omp parallel for
        for (long k = 0; k < size; ++k) {
            for (long j = 0; j < size; ++j) {
                float* __restrict const pressure = p.at(0, j, k);
                float const* __restrict const speed = c.at(0, j, k);
                float const* __restrict const x = vx.at(1, j, k);
                float const* __restrict const y = vy.at(0, j + 1, k);
                float const* __restrict const z = vz.at(0, j, k + 1);
                float const keep = cell[j] * cell[k];
#pragma omp simd
                for (long i = 0; i < size; ++i)
                    pressure[i] =
                        cell[i] * keep *
                        (pressure[i] - dt * speed[i] * speed[i] *
                                           (difference(x, i, 1) + difference(y, i, row) + difference(z, i, plane)));
            }
        }
    }

    long n;
    plain::Block<float> p, vx, vy, vz, c;
    plain::Array<float> at_cell, at_face;
};

void against_plain_loops(benchmark::State& state, int steps, double target, st::RunOptions const& options) {
    long const n = bench::at_run_time(384);
    auto const [P, step] = bench::make_acoustic<suri::AccOpenMp>(n);
    PlainAcoustic const plain(n);
    for (int i = 0; i < bench::checked_steps; ++i) {
        plain.p.mirror();
        plain.accelerate();
        plain.vx.mirror(0);
        plain.vy.mirror(1);
        plain.vz.mirror(2);
        plain.compress();
    }
    st::run(step, bench::checked_steps, options);
    if (!bench::require(state, bench::agree(st::gather(P), plain.p.cells(), 1e-5), "the results differ"))
        return;
    auto const baseline = [&] {
        for (int i = 0; i < steps; ++i) {
            plain.accelerate();
            plain.compress();
        }
    };
    bench::compare(
        state, bench::at_least(target), [&] { st::run(step, steps, options); }, baseline,
        static_cast<double>(n * n * n * 9 * 4 * steps));
}

void acoustic_384(benchmark::State& state) {
    against_plain_loops(state, 1, 1.0, bench::step_by_step);
}

void fused_acoustic_384(benchmark::State& state) {
    against_plain_loops(state, 32, 1.8, {});
}

SURI_COMPARISON(fused_acoustic_384, 5);
SURI_COMPARISON(acoustic_384, 30);

} // namespace
