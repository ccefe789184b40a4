// Backward-Euler diffusion along one axis at 256³, against Thomas's algorithm on the same threads. Two fields take
// turns as the unknown, so each solve has a new right side.
#include "../compare.hpp"
#include "thomas.hpp"

#include <suri/solve.hpp>

namespace {

namespace st = suri::stencil;

constexpr double dt = 4;

struct AlongX {
    SURI_FN constexpr auto operator()(auto u, auto k, auto old) const { return u - dt * ddx(k * ddx(u)) - old; }
};

struct AlongZ {
    SURI_FN constexpr auto operator()(auto u, auto k, auto old) const { return u - dt * ddz(k * ddz(u)) - old; }
};

/// With `changes`, the coefficient counts as written before each step, so that Suri must factorise it again.
template <class Residual, bool Varies>
void solve_tridiagonal(benchmark::State& state, bool changes = false) {
    constexpr bool along_x = std::is_same_v<Residual, AlongX>;
    long const n = bench::at_run_time(256);
    st::Axis const axis{.cells = n, .length = static_cast<double>(n)};
    auto const grid = st::make_grid<suri::AccOpenMp>(axis, axis, axis);
    auto const u = st::make_field<double>(grid, "u", st::neumann(0.0));
    auto const v = st::make_field<double>(grid, "v", st::neumann(0.0));
    st::assign(v, plain::ripple);
    auto const conductivity = [](double x, double y, double z) { return 1.5 + std::sin(x + 0.7 * y + 0.4 * z); };
    auto const k = [&] {
        if constexpr (Varies) {
            using Faces = std::conditional_t<along_x, decltype(st::face_x), decltype(st::face_z)>;
            auto const field = st::make_field<double>(grid, "k", Faces{});
            st::assign(field, conductivity);
            return field;
        } else {
            return 1.0;
        }
    }();
    auto const step = st::make_step(st::solve({.tolerance = 1e-8}, Residual{}, u, k, v),
                                    st::solve({.tolerance = 1e-8}, Residual{}, v, k, u));

    plain::Block<double> const plain_u(n, 3, 1);
    plain::Block<double> const plain_v(n, 3, 1);
    plain::Block<double> const plain_k(n, 3, 1);
    plain_v.assign(plain::ripple_at);
    plain_k.assign([&](long i, long j, long s) {
        auto const centre = plain::Cube<double>::centre;
        if (along_x)
            return i == 0 ? 0 : conductivity(centre(i) - 0.5, centre(j), centre(s));
        return s == 0 ? 0 : conductivity(centre(i), centre(j), centre(s) - 0.5);
    });
    plain::Thomas<Varies> const thomas(plain_k, dt);
    auto const solve = along_x ? &plain::Thomas<Varies>::along_x : &plain::Thomas<Varies>::along_z;
    auto const baseline = [&] {
        (thomas.*solve)(plain_u, plain_v);
        (thomas.*solve)(plain_v, plain_u);
    };

    auto const ours = [&] {
        if constexpr (Varies)
            if (changes)
                std::ignore = st::access(k, st::write);
        st::run(step, 1);
    };
    bench::compare(state, bench::at_least(1), ours, baseline);
    bench::require(state, bench::agree(st::gather(v), plain_v.cells(), 1e-11), "the results differ");
}

void solve_tridiagonal_z(benchmark::State& state) {
    solve_tridiagonal<AlongZ, false>(state);
}

void solve_tridiagonal_z_varying(benchmark::State& state) {
    solve_tridiagonal<AlongZ, true>(state);
}

void solve_tridiagonal_x(benchmark::State& state) {
    solve_tridiagonal<AlongX, false>(state);
}

void solve_tridiagonal_x_varying(benchmark::State& state) {
    solve_tridiagonal<AlongX, true>(state);
}

void solve_tridiagonal_z_changing(benchmark::State& state) {
    solve_tridiagonal<AlongZ, true>(state, true);
}

void solve_tridiagonal_x_changing(benchmark::State& state) {
    solve_tridiagonal<AlongX, true>(state, true);
}

SURI_COMPARISON(solve_tridiagonal_z, 15);
SURI_COMPARISON(solve_tridiagonal_z_varying, 15);
SURI_COMPARISON(solve_tridiagonal_x, 15);
SURI_COMPARISON(solve_tridiagonal_x_varying, 15);
SURI_COMPARISON(solve_tridiagonal_z_changing, 5);
SURI_COMPARISON(solve_tridiagonal_x_changing, 5);

} // namespace
