#include "random_problem.hpp"

#include <cmath>
#include <random>

namespace test::random_column {

namespace st = suri::stencil;
using suri::Index;

/// A factor of zero drops its term. The term of `hidden` is zero anyway, but hides that the right side is a field's
/// multiple.
template <class T>
struct Factors {
    T wind, of_old, hidden;
};

template <int Axis, int Order>
struct Mix {
    SURI_FN constexpr auto operator()(auto u, auto k, auto old, auto of) const {
        auto const mixing = k * st::second_derivative<Axis, Axis, Order>(u);
        return of.of_old * old - 900 * u + mixing + of.wind * st::centred_derivative<Axis, 2>(u) +
               of.hidden * (old - old);
    }
};

template <int Axis>
Solved solve_along(auto const& grid, std::mt19937& random, bool hides_source) {
    auto const below = [&](unsigned count) { return static_cast<Index>(random() % count); };
    st::Boundary const walls[] = {st::even(), st::neumann(0.4), st::dirichlet(0.3), st::dirichlet<4>(0.1)};
    auto const whole = st::make_field<double>(grid, "u", walls[below(4)]);
    auto const k = st::make_field<double>(grid, "k");
    auto const old = st::make_field<double>(grid, "old");
    auto const rim = suri::Vec<3>::all(below(3) == 0 ? 1 + below(2) : 0);
    auto const u = within(whole, suri::Box<3>{rim, cells(grid) - rim});
    st::assign(k, [](double x, double y, double z) { return 1 + std::sin(9 * x + 4 * y - 5 * z) / 2; });
    st::assign(old, [](double x, double y, double z) { return x < 0.3 ? 0 : 900 * std::sin(11 * x * y + 3 * z); });
    st::assign(whole, 7);
    double const wind = below(2) == 0 ? 5 : 0;
    Factors<double> const of{wind, below(2) == 0 ? 1 : -1.7, hides_source ? 1.0 : 0.0};

    auto const solve = [&](auto equation, auto const& coefficient) {
        auto const solver = st::solve({}, equation, u, coefficient, old, of);
        st::run(solver);
        Solved solved{st::gather(whole), residual_history(solver), 0, st::explanation(solver)};
        auto const check = st::solve({.tolerance = 1, .method = st::Method::gmres}, equation, u, coefficient, old, of);
        st::run(check);
        solved.error = residual_history(check)[0];
        return solved;
    };
    return below(2) == 0 ? solve(Mix<Axis, 2>{}, 1.5) : solve(Mix < Axis, Axis == 1 ? 4 : 2 > {}, k);
}

} // namespace test::random_column

test::Solved test::solve_random_columns(unsigned seed, bool hides_source, suri::stencil::Split const& split) {
    using namespace random_column;
    std::mt19937 random(seed);
    st::Axis axes[3];
    for (unsigned axis = 0; axis < 3; ++axis) {
        axes[axis].cells = 8 + static_cast<Index>(random() % (axis == seed % 3 || axis == 0 ? 28 : 5));
        axes[axis].periodic = random() % 6 == 0;
    }
    auto const grid = st::make_grid<suri::AccDefault>(split, axes[0], axes[1], axes[2]);
    if (seed % 3 == 0)
        return solve_along<0>(grid, random, hides_source);
    return seed % 3 == 1 ? solve_along<1>(grid, random, hides_source) : solve_along<2>(grid, random, hides_source);
}
