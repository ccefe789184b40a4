// Elliptic solves at 128³, set-up included, on as many ranks as the job has. hypre's matrix is assembled beforehand.
//
// Each case has the fastest of these preconditioners for hypre's CG, as tried with hypre 2.26: PFMG with weighted
// Jacobi or red-black relaxation, Galerkin or seven-point coarse operators, relaxation skipped or not, one to three
// sweeps, and other Jacobi weights; and SMG. SMG ties where all axes are stretched, and is far slower elsewhere.
#include "../compare.hpp"
#include "elliptic.hpp"
#include "hypre.hpp"

namespace {

using namespace elliptic;

/// Returns the largest difference, over the largest value. Ranks other than the root have no values.
double error(std::vector<double> const& found, std::vector<double> const& exact) {
    double largest = 0;
    for (std::size_t i = 0; i < exact.size(); ++i)
        largest = std::max(largest, std::abs(found[i] - exact[i]));
    return st::from_root(exact.empty() ? 0 : largest / std::ranges::max(exact));
}

template <class Residual>
struct Squared {
    SURI_FN constexpr auto operator()(auto... arguments) const {
        auto const residual = Residual{}(arguments...);
        return residual * residual;
    }
};

void against_hypre(benchmark::State& state, double target, Problem const& problem, Pfmg const& options, auto residual,
                   auto const& u, auto const&... arguments) {
    if (!bench::require(state, problem.n % st::rank_count() == 0, "the number of ranks must divide 128"))
        return;
    Hypre hypre(problem, st::rank_number(), st::rank_count());
    // hypre weights each cell's residual by its volume. On stretched cells it needs a tenth of the tolerance to bring
    // the unweighted residual, which is reported as `baseline_residual`, down to ours.
    double const weighted_tolerance = problem.is_stretched() ? tolerance / 10 : tolerance;
    auto const ours = [&] { state.counters["iterations"] = solve_anew(residual, u, arguments...); };
    auto const baseline = [&] {
        hypre.clear();
        state.counters["baseline_iterations"] = hypre.solve(options, weighted_tolerance);
    };
    bench::compare(state, bench::at_least(target), ours, baseline);
    state.counters["ranks"] = st::rank_count();

    auto const theirs = hypre.gather();
    hypre.solve(options, 1e-4 * weighted_tolerance);
    auto const exact = hypre.gather();
    auto const found = st::gather(u);
    state.counters["error"] = error(found, exact);
    state.counters["baseline_error"] = error(theirs, exact);
    auto const norm = [&] { return std::sqrt(st::sum_of(Squared<decltype(residual)>{}, u, arguments...)); };
    st::assign(u, 0.0);
    double const at_zero = norm();
    st::scatter(u, theirs);
    state.counters["baseline_residual"] = norm() / at_zero;
    bench::require(state, st::from_root(bench::agree(found, theirs, tolerance)), "the solutions differ");
}

void solve_poisson(benchmark::State& state) {
    Problem const problem;
    auto const [u, q] = make_fields(make_cube(problem.n));
    against_hypre(state, 4, problem, {Pfmg::red_black, Pfmg::seven_point, true, 1}, Poisson{}, u, q);
}

void solve_jumps(benchmark::State& state) {
    Problem const problem{.conductivity = inclusions};
    auto const grid = make_cube(problem.n);
    auto const [u, q] = make_fields(grid);
    auto const k = st::make_field<double>(grid, "k", st::even());
    st::assign(k, inclusions);
    against_hypre(state, 2, problem, {Pfmg::red_black, Pfmg::seven_point, false, 1}, Conduction{}, u, k, q);
}

void solve_stretched_z(benchmark::State& state) {
    Problem const problem{.stretch = {1, 1, 50}};
    st::Axis const equal{.cells = problem.n};
    auto const [u, q] = make_fields(st::make_grid<suri::AccSerial>(equal, equal, st::stretched(problem.faces(2))));
    against_hypre(state, 2, problem, {Pfmg::red_black, Pfmg::seven_point, true, 2}, Poisson{}, u, q);
}

void solve_stretched_xyz(benchmark::State& state) {
    Problem const problem{.stretch = {50, 50, 50}};
    auto const axis = st::stretched(problem.faces(0));
    auto const [u, q] = make_fields(st::make_grid<suri::AccSerial>(axis, axis, axis));
    against_hypre(state, 2, problem, {Pfmg::weighted_jacobi, Pfmg::galerkin, true, 2}, Poisson{}, u, q);
}

SURI_COMPARISON(solve_poisson, 7);
SURI_COMPARISON(solve_jumps, 3);
SURI_COMPARISON(solve_stretched_z, 3);
SURI_COMPARISON(solve_stretched_xyz, 3);

} // namespace
