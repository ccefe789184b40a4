// One term of 98 leaves, on a grid that fits in cache, so that nothing hides the cost of the notation.
#include "compare.hpp"
#include "solver.hpp"

namespace {

namespace st = suri::stencil;

constexpr long n = 64;
constexpr double dt = 1e-3;

/// Eleven leaves. It serves terms and plain numbers alike.
SURI_FN constexpr auto coupling(auto u, auto v) {
    return 0.3 + u * (0.2 + u * (0.1 - 0.05 * v)) + v * (0.07 - 0.02 * v);
}

/// Six leaves.
SURI_FN constexpr auto conduction(auto k, auto f) {
    return ddx(avg_x(k) * ddx(f)) + ddy(avg_y(k) * ddy(f)) + ddz(avg_z(k) * ddz(f));
}

struct Large {
    SURI_FN constexpr void operator()(auto T, auto k, auto a, auto b, auto step) const {
        next(T) = T + step * (conduction(k, T) * coupling(a, b) + conduction(a, T) * coupling(b, k) +
                              conduction(b, k) * coupling(T, a) + conduction(k, a) * coupling(k, T) +
                              laplace(T) * coupling(a, T) + laplace(b) * coupling(b, T));
    }
};

/// The same formula by hand. Like the term, it takes its spacings as numbers.
struct ByHand {
    long row;
    long plane;
    double inverse[3];

    SURI_FN static double flux_change(double const* k, double const* f, long s, double inverse_spacing) {
        return ((k[s] + k[0]) * (f[s] - f[0]) - (k[0] + k[-s]) * (f[0] - f[-s])) *
               (0.5 * inverse_spacing * inverse_spacing);
    }

    SURI_FN double conduction(double const* k, double const* f) const {
        return flux_change(k, f, 1, inverse[0]) + flux_change(k, f, row, inverse[1]) +
               flux_change(k, f, plane, inverse[2]);
    }

    SURI_FN double laplace(double const* f) const {
        return (f[-1] + f[1] - 2 * f[0]) * (inverse[0] * inverse[0]) +
               (f[-row] + f[row] - 2 * f[0]) * (inverse[1] * inverse[1]) +
               (f[-plane] + f[plane] - 2 * f[0]) * (inverse[2] * inverse[2]);
    }

    SURI_FN double next(double const* T, double const* k, double const* a, double const* b) const {
        return *T + dt * (conduction(k, T) * coupling(*a, *b) + conduction(a, T) * coupling(*b, *k) +
                          conduction(b, k) * coupling(*T, *a) + conduction(k, a) * coupling(*k, *T) +
                          laplace(T) * coupling(*a, *T) + laplace(b) * coupling(*b, *T));
    }
};

using Cube = plain::Cube<double>;

void step_by_hand(ByHand const& given, Cube& T, Cube& spare, Cube const& k, Cube const& a, Cube const& b) {
#pragma omp parallel for
    for (long z = 0; z < n; ++z) {
        ByHand const formula = given;
        for (long y = 0; y < n; ++y) {
            double* __restrict const to = spare.at(0, y, z);
            double const* const from[] = {T.at(0, y, z), k.at(0, y, z), a.at(0, y, z), b.at(0, y, z)};
#pragma omp simd
            for (long x = 0; x < n; ++x)
                to[x] = formula.next(from[0] + x, from[1] + x, from[2] + x, from[3] + x);
        }
    }
    std::swap(T, spare);
}

void large_term(benchmark::State& state) {
    auto const grid = bench::make_cube<suri::AccOpenMp>(n);
    std::vector<st::Field<double, 3, suri::AccOpenMp>> fields;
    std::vector<Cube> cubes;
    for (double const shift : {0.0, 0.8, 1.3, 2.1}) {
        auto const initial = [shift](double x, double y, double z) { return plain::ripple(x + shift, y, z); };
        st::assign(fields.emplace_back(st::make_field<double>(grid, "field", st::neumann(0.0))), initial);
        cubes.emplace_back(n).assign(initial);
    }
    Cube spare(n);
    spare.assign(plain::ripple);
    auto const h = st::spacing(grid);
    ByHand const formula{spare.row, spare.plane, {1 / h[0], 1 / h[1], 1 / h[2]}};
    auto const step = st::make_step(st::stage(Large{}, fields[0], fields[1], fields[2], fields[3], dt));

    st::run(step);
    step_by_hand(formula, cubes[0], spare, cubes[1], cubes[2], cubes[3]);
    if (!bench::require(state, bench::agree(st::gather(fields[0]), cubes[0].cells(), 1e-14), "the results differ"))
        return;

    constexpr int steps = 10;
    auto const baseline = [&] {
        for (int i = 0; i < steps; ++i)
            step_by_hand(formula, cubes[0], spare, cubes[1], cubes[2], cubes[3]);
    };
    bench::compare(state, bench::at_least(0.85), [&] { st::run(step, steps, {.fused_steps = 1}); }, baseline);
}

SURI_COMPARISON(large_term, 100);

} // namespace
