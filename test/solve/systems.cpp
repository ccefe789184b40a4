// Several unknowns at once, and solves within steps.
#include "support.hpp"

namespace test::solving {

template <class V, class P>
struct Flow {
    V velocity;
    P pressure;
};

struct Stokes {
    SURI_FN constexpr auto operator()(auto flow, auto force) const {
        auto const momentum = laplace(flow.velocity) - grad(flow.pressure) + force;
        auto const mass = div(flow.velocity);
        return Flow<decltype(momentum), decltype(mass)>{momentum, mass};
    }
};

TEST_CASE("Stokes flow balances a gradient with its pressure, and a shear with its velocity") {
    auto const grid = st::make_grid<Cpu>(st::Axis{.cells = 12, .periodic = true}, st::Axis{.cells = 10});
    auto const V = st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(0), st::dirichlet(0));
    auto const force = st::make_vector_field<double>(grid, "force", st::faces);
    auto const P = st::make_field<double>(grid, "P", st::even());
    st::assign(force.x, [](double, double y) { return std::sin(pi * y); });
    st::assign(force.y, 3);
    auto const solver =
        st::solve({.tolerance = 1e-11}, Stokes{}, Flow<std::remove_const_t<decltype(V)>, Plane>{V, P}, force);
    st::run(solver);
    CHECK(distance(V.x, [](double, double y) { return std::sin(pi * y) / std::pow(20 * std::sin(pi / 20), 2); }) <
          1e-9);
    CHECK(distance(V.y, [](double, double) { return 0; }) < 1e-9);
    CHECK(distance(P, [first = st::gather(P)[0]](double, double y) { return first + 3 * (y - 0.05); }) < 1e-8);
    check_message(st::explanation(solver), {"GMRES", "for each unknown"});
}

struct Negate {
    SURI_FN constexpr void operator()(auto to, auto from) const { next(to) = -from; }
};

struct Pair {
    SURI_FN constexpr auto operator()(auto c, auto f) const {
        return st::Vector{laplace(c[0]) - 50 * c[1] + f, laplace(c[1]) + 50 * c[0]};
    }
};

TEST_CASE("a user's step serves as the preconditioner") {
    Square const it(16);
    auto const fields = [&](char const* name) { return st::make_fields<double, 2>(it.grid, name, st::dirichlet(0)); };
    auto const c = fields("c");
    auto const r = fields("r");
    auto const z = fields("z");
    auto const minus_r = fields("minus r");
    auto const rough = [&](std::size_t nth) {
        return st::make_step(st::stage(Negate{}, minus_r[nth], r[nth]),
                             st::solve({.tolerance = 0.1}, Poisson{}, z[nth], minus_r[nth]));
    };
    auto const preconditioner = st::preconditioner(st::make_step(rough(0), rough(1)), r, z);
    st::assign(it.f, [](double x, double y) { return std::sin(pi * x) * std::sin(pi * y); });
    st::assign(c[0], bumps);
    Index const with_step =
        iterations_of(st::solve({.tolerance = 1e-10, .preconditioner = preconditioner}, Pair{}, c, it.f));
    double const lambda = 2 * std::pow(32 * std::sin(pi / 32), 2);
    CHECK(distance(c[1], [&](double x, double y) {
              return std::sin(pi * x) * std::sin(pi * y) * 50 / (lambda * lambda + 2500);
          }) < 1e-10);
    st::assign(c[0], bumps);
    CHECK(3 * with_step <
          iterations_of(st::solve({.tolerance = 1e-10, .preconditioner = st::no_preconditioner()}, Pair{}, c, it.f)));

    CHECK_ERROR(st::solve({.preconditioner = preconditioner}, Poisson{}, it.u, it.f),
                "has 2 fields where the unknown has 1");
    CHECK_ERROR(st::solve({.preconditioner = preconditioner}, Pair{}, z, it.f), "writes \"z");
}

struct Decay {
    SURI_FN constexpr void operator()(auto f, auto u) const { rate(f) = -10 * u; }
};

TEST_CASE("a solve runs between an integrator's substeps") {
    Square const it(8);
    auto const shape = [](double x, double y) { return std::sin(pi * x) * std::sin(pi * y); };
    st::assign(it.f, shape);
    auto const solver = st::solve({.tolerance = 1e-13}, Poisson{}, it.u, it.f);
    st::run(st::rk4(0.1, solver, st::stage(Decay{}, it.f, it.u)), 10);
    double const left = std::exp(-10 / (2 * std::pow(16 * std::sin(pi / 16), 2)));
    CHECK(distance(it.f, [&](double x, double y) { return left * shape(x, y); }) < 1e-7);
    CHECK(st::current_time(it.grid) == About(1).within(1e-15));
}

struct Pressure {
    SURI_FN constexpr auto operator()(auto p, auto V) const { return laplace(p) - div(V); }
};

TEST_CASE("a right side that is only rounding error is no reason to call a problem incompatible") {
    auto const ring = st::Axis{.cells = 18, .length = 2 * pi, .periodic = true};
    auto const grid = st::make_grid<Cpu>(ring, ring);
    auto const V = st::make_vector_field<double>(grid, "V", st::faces);
    auto const p = st::make_field<double>(grid, "p");
    st::assign(V.x, [](double x, double y) { return std::sin(x + 1) * std::cos(y); });
    st::assign(V.y, [](double x, double y) { return -std::cos(x + 1) * std::sin(y); });
    st::run(st::solve({}, Pressure{}, p, V));
    CHECK(distance(p, [](double, double) { return 0; }) < 1e-14);
}

TEST_CASE("a profile, a field in a box and a caller's array may be the unknown") {
    auto const grid = st::make_grid<Cpu>(st::Axis{.cells = 8, .length = 8}, st::Axis{.cells = 6, .length = 6});
    auto const profile =
        st::make_field<double>(grid, "profile", st::along_y, {.y_low = st::dirichlet(1), .y_high = st::neumann(2)});
    st::run(st::solve({}, Poisson{}, profile, 0));
    CHECK(st::gather(profile)[5] == About(12).within(1e-12));

    auto const boxed = st::make_box_field<double>(grid, "boxed", {{3, 2}, {5, 4}});
    st::run(st::solve({}, Poisson{}, boxed, 1));
    CHECK(distance(boxed, [](double, double) { return 0.5; }) < 1e-8);

    std::vector<double> array(std::size_t{10} * 8);
    auto const wrapped =
        st::wrap(grid, "wrapped", suri::View<double, 2>(array.data(), {10, 8}),
                 {.ghosts = 1, .walls = {.x_low = st::dirichlet(0), .x_high = st::dirichlet(8), .y = st::even()}});
    st::run(st::solve({.tolerance = 1e-12}, Poisson{}, wrapped, 0));
    CHECK(array[3 * 10 + 4] == About(3.5).within(1e-10));
}

} // namespace test::solving
