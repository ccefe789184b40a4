#include "../example/equations/mhd.hpp"

#include "compare.hpp"
#include "plain_block.hpp"
#include "solver.hpp"

// The C library's vector exp, which its header declares only under -ffast-math.
extern "C" {
#pragma omp declare simd notinbranch
double vector_exp(double) noexcept __asm__("exp") __attribute__((const));
}

namespace {

namespace st = suri::stencil;

constexpr mhd::Plasma<> plasma{.nu = 0.1, .eta = 0.2, .chi = 0.15, .B0 = {0.1, 0.2, 0.3}};
constexpr double dt = 0.05;
constexpr int variables = 8;

double start(int variable, double x, double y, double z) {
    return 0.05 * plain::ripple(x + variable, y * (1 + variable), z);
}

/// Williamson's scheme as it is usually written, on cells of width 1: ln ρ, u, s and A, their next values, and w.
class PlainMhd {
public:
    explicit PlainMhd(long cells) : n_(cells) {
        for (int v = 0; v < variables; ++v) {
            for (auto* blocks : {&f, &next_, &w_})
                blocks->emplace_back(n_);
            f.back().assign([=](long i, long j, long k) {
                return start(v, static_cast<double>(i) + 0.5, static_cast<double>(j) + 0.5,
                             static_cast<double>(k) + 0.5);
            });
        }
    }

    void step(bool fill) {
        constexpr double alpha[] = {0, -5.0 / 9, -153.0 / 128};
        constexpr double beta[] = {1.0 / 3, 15.0 / 16, 8.0 / 15};
        for (int substep = 0; substep < 3; ++substep) {
            if (fill)
                for (auto const& block : f)
                    block.wrap();
#pragma omp parallel
            {
                std::vector<double> pencils(static_cast<std::size_t>(2 * n_));
#pragma omp for
                for (long k = 0; k < n_; ++k)
                    for (long j = 0; j < n_; ++j)
                        advance_row(j, k, alpha[substep], beta[substep], pencils.data(), pencils.data() + n_);
            }
            f.swap(next_);
        }
    }

    std::vector<plain::Block<double>> f;

private:
    [[gnu::always_inline]] static double first(double const* p, long a) {
        return 3.0 / 4 * (p[a] - p[-a]) - 3.0 / 20 * (p[2 * a] - p[-2 * a]) + 1.0 / 60 * (p[3 * a] - p[-3 * a]);
    }

    [[gnu::always_inline]] static double second(double const* p, long a) {
        return -49.0 / 18 * p[0] + 3.0 / 2 * (p[a] + p[-a]) - 3.0 / 20 * (p[2 * a] + p[-2 * a]) +
               1.0 / 90 * (p[3 * a] + p[-3 * a]);
    }

    [[gnu::always_inline]] static double mixed(double const* p, long a, long b) {
        auto const ring = [=](long m) { return p[m * (a + b)] + p[-m * (a + b)] - p[m * (a - b)] - p[m * (b - a)]; };
        return 3.0 / 8 * ring(1) - 3.0 / 80 * ring(2) + 1.0 / 360 * ring(3);
    }

    [[gnu::always_inline]] static double laplace(double const* p, long y, long z) {
        return second(p, 1) + second(p, y) + second(p, z);
    }

    [[gnu::flatten]] void advance_row(long j, long k, double alpha, double beta, double* __restrict sound,
                                      double* __restrict per_rho) {
        constexpr double gamma = mhd::gamma;
        long const n = n_;
        long const y = f[0].row;
        long const z = f[0].plane;
        double const* in[variables];
        double* w[variables];
        double* out[variables];
        for (std::size_t v = 0; v < variables; ++v) {
            in[v] = f[v].at(0, j, k);
            w[v] = w_[v].at(0, j, k);
            out[v] = next_[v].at(0, j, k);
        }
#pragma omp simd
        for (long i = 0; i < n; ++i) {
            sound[i] = vector_exp(gamma * in[4][i] + (gamma - 1) * in[0][i]);
            per_rho[i] = vector_exp(-in[0][i]);
        }
        auto const update = [&](int v, long i, double rate) {
            w[v][i] = alpha * w[v][i] + dt * rate;
            out[v][i] = in[v][i] + beta * w[v][i];
        };
#pragma omp simd
        for (long i = 0; i < n; ++i) {
            double const* const r = in[0] + i;
            double const* const ux = in[1] + i;
            double const* const uy = in[2] + i;
            double const* const uz = in[3] + i;
            double const* const s = in[4] + i;
            double const* const ax = in[5] + i;
            double const* const ay = in[6] + i;
            double const* const az = in[7] + i;

            double const bx = plasma.B0.x + first(az, y) - first(ay, z);
            double const by = plasma.B0.y + first(ax, z) - first(az, 1);
            double const bz = plasma.B0.z + first(ay, 1) - first(ax, y);
            double const lx = laplace(ax, y, z);
            double const ly = laplace(ay, y, z);
            double const lz = laplace(az, y, z);
            double const jx = second(ax, 1) + mixed(ay, 1, y) + mixed(az, 1, z) - lx;
            double const jy = mixed(ax, 1, y) + second(ay, y) + mixed(az, y, z) - ly;
            double const jz = mixed(ax, 1, z) + mixed(ay, y, z) + second(az, z) - lz;
            double const ex = *uy * bz - *uz * by + plasma.eta * lx;
            double const ey = *uz * bx - *ux * bz + plasma.eta * ly;
            double const ez = *ux * by - *uy * bx + plasma.eta * lz;

            double const rx = first(r, 1);
            double const ry = first(r, y);
            double const rz = first(r, z);
            double const sx = first(s, 1);
            double const sy = first(s, y);
            double const sz = first(s, z);
            double const tx = gamma * sx + (gamma - 1) * rx;
            double const ty = gamma * sy + (gamma - 1) * ry;
            double const tz = gamma * sz + (gamma - 1) * rz;
            double const conduction = plasma.chi * (gamma * laplace(s, y, z) + (gamma - 1) * laplace(r, y, z) +
                                                    tx * (tx + rx) + ty * (ty + ry) + tz * (tz + rz));

            double const xx = first(ux, 1);
            double const xy = first(ux, y);
            double const xz = first(ux, z);
            double const yx = first(uy, 1);
            double const yy = first(uy, y);
            double const yz = first(uy, z);
            double const zx = first(uz, 1);
            double const zy = first(uz, y);
            double const zz = first(uz, z);
            double const div = xx + yy + zz;
            double const sxx = xx - div * (1.0 / 3);
            double const syy = yy - div * (1.0 / 3);
            double const szz = zz - div * (1.0 / 3);
            double const sxy = (xy + yx) / 2;
            double const sxz = (xz + zx) / 2;
            double const syz = (yz + zy) / 2;
            double const heat =
                2 * plasma.nu * (sxx * sxx + syy * syy + szz * szz + 2 * (sxy * sxy + sxz * sxz + syz * syz)) +
                plasma.eta * (jx * jx + jy * jy + jz * jz) * per_rho[i];
            double const viscous_x = laplace(ux, y, z) +
                                     (second(ux, 1) + mixed(uy, 1, y) + mixed(uz, 1, z)) * (1.0 / 3) +
                                     2 * (sxx * rx + sxy * ry + sxz * rz);
            double const viscous_y = laplace(uy, y, z) +
                                     (mixed(ux, 1, y) + second(uy, y) + mixed(uz, y, z)) * (1.0 / 3) +
                                     2 * (sxy * rx + syy * ry + syz * rz);
            double const viscous_z = laplace(uz, y, z) +
                                     (mixed(ux, 1, z) + mixed(uy, y, z) + second(uz, z)) * (1.0 / 3) +
                                     2 * (sxz * rx + syz * ry + szz * rz);
            double const fx = plasma.nu * viscous_x - (*ux * xx + *uy * xy + *uz * xz) - sound[i] * (sx + rx) +
                              (jy * bz - jz * by) * per_rho[i];
            double const fy = plasma.nu * viscous_y - (*ux * yx + *uy * yy + *uz * yz) - sound[i] * (sy + ry) +
                              (jz * bx - jx * bz) * per_rho[i];
            double const fz = plasma.nu * viscous_z - (*ux * zx + *uy * zy + *uz * zz) - sound[i] * (sz + rz) +
                              (jx * by - jy * bx) * per_rho[i];
            double const compression = -(*ux * rx + *uy * ry + *uz * rz) - div;
            double const heating = conduction - (*ux * sx + *uy * sy + *uz * sz) + heat * (gamma - 1) / sound[i];

            update(0, i, compression);
            update(1, i, fx);
            update(2, i, fy);
            update(3, i, fz);
            update(4, i, heating);
            update(5, i, ex);
            update(6, i, ey);
            update(7, i, ez);
        }
    }

    long n_;
    std::vector<plain::Block<double>> next_;
    std::vector<plain::Block<double>> w_;
};

void mhd_128(benchmark::State& state) {
    long const n = bench::at_run_time(128);
    st::Axis const axis{.cells = n, .length = static_cast<double>(n), .periodic = true};
    auto const f = mhd::make_state(st::make_grid<suri::AccOpenMp>(axis, axis, axis));
    std::array const fields{f.lnrho, f.u.x, f.u.y, f.u.z, f.s, f.A.x, f.A.y, f.A.z};
    for (int v = 0; auto const& field : fields)
        st::assign(field, [variable = v++](double x, double y, double z) { return start(variable, x, y, z); });
    auto const step = mhd::make_step(f, plasma, dt);

    PlainMhd plain(n);
    plain.step(true);
    st::run(step, 1, bench::step_by_step);
    for (std::size_t v = 0; v < variables; ++v)
        if (!bench::require(state, bench::agree(st::gather(fields[v]), plain.f[v].cells(), 1e-14),
                            "the results differ"))
            return;
    bench::compare(
        state, bench::at_least(1.3), [&] { st::run(step, 1, bench::step_by_step); }, [&] { plain.step(false); });
}

SURI_COMPARISON(mhd_128, 12);

} // namespace
