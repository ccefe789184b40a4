#include "random_problem.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace test::random_problem {

namespace st = suri::stencil;
using suri::Index;

/// A term whose factor is zero drops out of the equation's derivatives, so one functor serves all kinds of problem.
template <class T>
struct Factors {
    T x, y, z, varying, mass, wind, wide, cubic, masked;
};

struct Equation {
    SURI_FN constexpr auto operator()(auto u, auto k, auto mask, auto f, auto of) const {
        auto const diffusion = of.x * ddx((1 + of.varying * avg_x(k)) * ddx(u)) +
                               of.y * ddy((1 + of.varying * avg_y(k)) * ddy(u)) + of.z * d2dz(u) +
                               of.wide * st::d2dx<4>(u);
        auto const rest = of.mass * u + of.wind * cdx(u) + of.cubic * u * u * u;
        return select(of.masked * mask > 0.5, 3 * u, diffusion - rest) + f;
    }
};

struct Manufacture {
    SURI_FN constexpr void operator()(auto f, auto u, auto k, auto mask, auto of) const {
        next(f) = -Equation{}(u, k, mask, 0, of);
    }
};

class Chooser {
public:
    explicit Chooser(unsigned seed) : random_(seed) {}

    unsigned below(Index count) { return static_cast<unsigned>(random_() % static_cast<unsigned>(count)); }
    double sometimes(unsigned once_in, double value) { return below(once_in) == 0 ? value : 0; }

    st::Axis axis(Index longest) {
        bool const periodic = below(3) == 0;
        Index const cells = periodic ? 1 + below(longest) : 3 + below(longest - 2);
        return {.cells = cells, .length = below(4) == 0 ? 0.1 : 1, .periodic = periodic};
    }

    /// The box may lack up to two layers at each end, but keeps a point that lies on no wall.
    suri::Box<3> region(suri::Vec<3> const& points) {
        suri::Box<3> box{{}, points};
        for (int axis = below(4) == 0 ? 0 : 3; axis < 3; ++axis) {
            box.lo[axis] = std::min<Index>(below(3), points[axis] / 2);
            box.hi[axis] = std::max<Index>(points[axis] - below(3), points[axis] / 2 + 1);
        }
        return box;
    }

    st::Boundary wall(bool is_closed, int side, Index cells) {
        st::Boundary const all[] = {st::even(),       st::neumann(0.4),      st::dirichlet(0.3),
                                    st::outside(0.2), st::dirichlet<4>(0.1), st::robin(1, side == 0 ? -0.5 : 0.5, 0.7)};
        return all[below(is_closed ? 2 : cells < 6 ? 4 : 6)];
    }

private:
    std::mt19937 random_;
};

template <class Grid, class Location>
Solved solve_on(Grid const& grid, Location location, Chooser& choose) {
    bool const is_closed = choose.below(3) == 0;
    st::Walls walls;
    for (int side = 0;
         auto* const wall : {&walls.x_low, &walls.x_high, &walls.y_low, &walls.y_high, &walls.z_low, &walls.z_high}) {
        *wall = choose.wall(is_closed, side % 2, cells(grid)[side / 2]);
        ++side;
    }
    auto const whole = st::make_field<double>(grid, "u", location, walls);
    auto const k = st::make_field<double>(grid, "k", location, st::even());
    auto const mask = st::make_field<double>(grid, "mask", location);
    auto const f = st::make_field<double>(grid, "f", location, walls); // It then has the same wall faces.
    auto const region = choose.region(extents(whole));
    auto const u = within(whole, region);

    Factors<double> of{1,
                       1,
                       1,
                       choose.sometimes(2, 1),
                       choose.sometimes(3, 20),
                       choose.sometimes(5, 7),
                       choose.sometimes(6, 0.5),
                       choose.sometimes(6, 30),
                       choose.sometimes(4, 1)};
    if (unsigned const only = choose.below(12); only < 3) {
        of.x = only == 0 ? 1 : of.wind = of.wide = 0;
        of.y = only == 1 ? 1 : 0;
        of.z = only == 2 ? 1 : 0;
        of.mass = 20;
    }
    if (product(cells(grid)) == 1)
        of.mass = 20;
    st::assign(k, [](double x, double y, double) { return std::sin(9 * x + 4 * y) > 0.3 ? 30 : 0; });
    st::assign(mask, [](double x, double y, double z) { return std::sin(7 * x - 5 * y + 3 * z) > 0.7 ? 1 : 0; });
    st::assign(whole, [](double x, double y, double z) { return 0.5 + std::sin(40 * x * x + 23 * y + 7 * z * x) / 2; });
    auto const exact = st::gather(u);
    st::run(st::stage(Manufacture{}, within(f, region), whole, k, mask, of));

    st::assign(u, choose.sometimes(2, 0.25));
    auto const solver = st::solve({.tolerance = 1e-11}, Equation{}, u, k, mask, f, of);
    st::run(solver);
    Solved solved{st::gather(u), residual_history(solver), 0, st::explanation(solver)};
    bool const is_singular = solved.description.find("singular") != std::string::npos;
    for (std::size_t i = 0; i < exact.size(); ++i)
        solved.error = std::max(
            solved.error, std::abs(solved.values[i] - exact[i] - (is_singular ? solved.values[0] - exact[0] : 0)));
    return solved;
}

} // namespace test::random_problem

template <suri::Backend Acc>
test::Solved test::solve_random_problem(unsigned seed, suri::Index longest, suri::stencil::Split const& split) {
    using namespace random_problem;
    Chooser choose(seed);
    auto const x = choose.axis(longest);
    auto const y = choose.axis(longest);
    auto const z = choose.axis(longest);
    if (seed % 3 > 0)
        return solve_on(st::make_grid<Acc>(split, x, y, z), st::cell, choose);
    auto const graded = st::stretched(x, [](double s) { return s + 4 * s * s; });
    return solve_on(st::make_grid<Acc>(split, graded, y, z), st::edge_y, choose);
}

template test::Solved test::solve_random_problem<suri::AccDefault>(unsigned, suri::Index, suri::stencil::Split const&);
#if !SURI_GPU_COMPILER
template test::Solved test::solve_random_problem<suri::AccFibers>(unsigned, suri::Index, suri::stencil::Split const&);
#endif
