#include "support.hpp"

#include <suri/backends/fibers.hpp>

#include <numbers>

namespace test {
namespace {

template <int Order>
struct RelaxToExp {
    SURI_FN constexpr void operator()(auto T, auto r, auto dt) const {
        next(T) = T + dt * (st::laplace<Order>(T) - 40 * T + 39 * exp(r.x));
    }
};

/// Solves T'' - 40 T = -39 exp(x), and returns the error against exp(x).
template <int Order>
double steady_error(auto const& along, st::Boundary const& low, st::Boundary const& high, auto location) {
    auto const grid = st::make_grid<Cpu>(along);
    auto const T = st::make_field<double>(grid, "T", location, {.x_low = low, .x_high = high});
    auto const exact = [](double x) { return std::exp(x); };
    st::assign(T, exact);
    double const dt = 0.15 * std::pow(st::spacing(grid)[0], 2);
    st::run(st::make_step(st::stage(RelaxToExp<Order>{}, T, st::position(location), dt)), static_cast<Index>(0.2 / dt));
    return deviation(T, exact);
}

struct Corners {
    SURI_FN constexpr void operator()(auto out, auto f) const { next(out) = f(-2, 1, -1) + f(1, -2, 2); }
};

struct Cubic {
    SURI_FN constexpr auto operator()(auto r) const { return r.x * r.x * r.x * (1 + r.y * r.y) * (2 - r.z * r.z); }
};

struct CarryIn {
    SURI_FN constexpr void operator()(auto c, auto u) const { next(c) = c - 0.9 * ddx(u * donor_x(u, c)); }
};

} // namespace

TEST_CASE("walls of high order keep the order of the operators") {
    double const e = std::numbers::e;
    auto const equal = [](Index cells) { return st::Axis{.cells = cells}; };
    auto const order = [&]<int Order>(auto const& axis_of, st::Boundary const& low, st::Boundary const& high,
                                      auto location) {
        return order_of([&](Index cells) { return steady_error<Order>(axis_of(cells), low, high, location); }, 16);
    };
    CHECK(order.operator()<4>(equal, st::dirichlet(1), st::dirichlet(e), st::cell) < 2.1);
    CHECK(order.operator()<4>(equal, st::dirichlet<4>(1), st::dirichlet<4>(e), st::cell) > 3.7);
    CHECK(order.operator()<4>(equal, st::robin<4>(2, -1, 1), st::neumann<4>(e), st::cell) > 3.7);
    CHECK(order.operator()<2>(equal, st::robin<2>(2, -1, 1), st::robin(3, 1, 4 * e), st::cell) > 1.8);
    CHECK(order.operator()<4>(equal, st::dirichlet<4>(1), st::neumann<4>(e), st::face_x) > 3.7);
    CHECK(order.operator()<4>(equal, st::robin(2, -1, 1), st::robin(3, 1, 4 * e), st::face_x) > 1.8);
    CHECK(order.operator()<6>(graded, st::dirichlet<6>(1), st::neumann<6>(e), st::cell) > 5.4);
}

TEMPLATE_TEST_CASE("fitted ghosts continue a polynomial, at edges and corners too", "", Cpu, suri::AccFibers) {
    auto const grid = st::make_grid<TestType>(axis(6), axis(5), axis(7));
    auto const exact = [](double x, double y, double z) { return x * x * x * (1 + y * y) * (2 - z * z); };
    auto const f = st::make_field<double>(grid, "f",
                                          {.x = st::dirichlet<4>(grid, Cubic{}, st::position),
                                           .y_low = st::neumann<4>(0),
                                           .z_low = st::even(),
                                           .others = st::extrapolate<3>()});
    auto const out = st::make_field<double>(grid, "out");
    auto const expected = st::make_field<double>(grid, "expected");
    st::assign(f, exact);
    st::assign(expected,
               [&](double x, double y, double z) { return exact(x - 2, y + 1, z - 1) + exact(x + 1, y - 2, z + 2); });
    st::run(st::stage(Corners{}, out, f));
    auto const found = st::gather(out);
    for (std::size_t i = 0; double const value : st::gather(expected))
        REQUIRE(found[i++] == About(value).within(1e-6));
}

TEST_CASE("an inflow keeps an upwind flux within its bounds") {
    auto const grid = st::make_grid<Cpu>(axis(8));
    auto const u = st::make_field<double>(grid, "u", st::face_x);
    auto const first_step = [&](st::Boundary const& wall, double speed) {
        auto const c = st::make_field<double>(grid, "c", wall);
        st::assign(u, speed);
        st::run(st::stage(CarryIn{}, c, u));
        return st::gather(c);
    };
    CHECK(first_step(st::dirichlet(1), 1)[0] == 1.8);
    CHECK(first_step(st::inflow(1), 1) == std::vector{0.9, 0., 0., 0., 0., 0., 0., 0.});
    CHECK(first_step(st::inflow(u, 1), 1) == std::vector{0.9, 0., 0., 0., 0., 0., 0., 0.});
    CHECK(first_step(st::inflow(u, 1), -1) == std::vector{0., 0., 0., 0., 0., 0., 0., 0.9});

    auto const c = st::make_field<double>(grid, "c", st::inflow(u, 7));
    st::assign(c, 2);
    auto const ghosts = st::access(c, st::read, 1);
    CHECK(ghosts.view()(0) == 2);
    CHECK(ghosts.view()(9) == 7);
}

TEST_CASE("a wall that cannot be fitted is refused") {
    auto const grid = st::make_grid<Cpu>(axis(4), axis(9));
    CHECK_ERROR(st::make_field<double>(grid, "T", st::dirichlet<6>(0)), "x walls of \"T\" needs 6 points", "are 4");
    CHECK_ERROR(st::make_field<std::int32_t>(grid, "mask", st::extrapolate()), "holds integers");
    CHECK_ERROR(st::make_field<double>(grid, "T", st::robin(0, 0, 1)), "not both zero");
    CHECK_ERROR(st::make_field<double>(grid, "T", st::robin(8, 3, 0)), "cannot be met on the low x wall");
    CHECK_ERROR(st::make_field<double>(grid, "T", st::inflow(st::make_field<double>(grid, "u", st::face_x), 1)),
                "across y", "crosses the x walls");
    CHECK_ERROR(st::accumulate_halo(1, st::make_field<double>(grid, "T", st::extrapolate())), "fits a polynomial");
}

} // namespace test
