#include "support.hpp"

namespace test::solving {

TEST_CASE("every method divides an eigenvector by its eigenvalue") {
    for (auto const method :
         {st::Method::automatic, st::Method::conjugate_gradients, st::Method::bicgstab, st::Method::gmres}) {
        for (auto const& preconditioner : {st::Preconditioner(), st::no_preconditioner()}) {
            Square const it(23);
            st::assign(it.f, mode);
            st::assign(it.u, bumps);
            st::run(it.solver({.tolerance = 1e-11,
                               .limit = 2000,
                               .method = method,
                               .preconditioner = preconditioner,
                               .restart = 20}));
            CHECK(distance(it.u, [](double x, double y) {
                      return mode(x, y) / (eigenvalue(1, 23) + eigenvalue(2, 23));
                  }) < 1e-11);
        }
    }
}

TEST_CASE("the tolerance is relative to the residual of a zero guess, and a solve starts from the field's values") {
    Square const it(20, st::dirichlet(2));
    auto const norm = [&] {
        auto const u = st::gather(it.u);
        auto const f = st::gather(it.f);
        double sum = 0;
        for (std::size_t i = 0; i < u.size(); ++i) {
            auto const to = [&](bool is_wall, std::size_t other) { return is_wall ? 2 * (2 - u[i]) : u[other] - u[i]; };
            double const flux =
                to(i % 20 == 0, i - 1) + to(i % 20 == 19, i + 1) + to(i < 20, i - 20) + to(i >= 380, i + 20);
            sum += std::pow(400 * flux + f[i], 2);
        }
        return std::sqrt(sum);
    };
    double const for_zero = norm();
    st::assign(it.u, 100);
    double const for_guess = norm();
    auto const solver = it.solver({.tolerance = 1e-5});
    st::run(solver);
    CHECK(residual_history(solver)[0] == About(for_guess / for_zero).within(1e-9));
    CHECK(convergence(solver).residual == About(norm() / for_zero).within(1e-12));
    CHECK(convergence(solver).residual <= 1e-5);
    CHECK(iterations_of(solver) == 0);
    CHECK(iterations_of(it.solver({.tolerance = 0, .absolute_tolerance = 1.01 * norm() / 20})) == 0);
    CHECK(st::step_number(it.grid) == 0);
}

TEST_CASE("multigrid's iterations hardly depend on the cells' number or shape, or on the coefficient") {
    auto const count_on = [](auto const& x, auto const& y) {
        auto const grid = st::make_grid<Cpu>(x, y);
        auto const f = st::make_field<double>(grid, "f");
        st::assign(f, bumps);
        return iterations_of(st::solve({.remove_mean = true}, Poisson{},
                                       st::make_field<double>(grid, "u", {.x = st::odd(), .y = st::even()}), f));
    };
    Index const on_few = count_on(axis(16), axis(16));
    CHECK(on_few <= 8);
    for (Index const cells : {97, 129, 256})
        CHECK(count_on(st::Axis{.cells = cells}, st::Axis{.cells = cells}) <= on_few + 2);
    CHECK(count_on(st::Axis{.cells = 61, .periodic = true}, st::Axis{.cells = 50, .periodic = true}) <= on_few + 2);
    for (double const length : {1e-2, 0.3, 0.45, 50.0})
        CHECK(count_on(st::Axis{.cells = 64}, st::Axis{.cells = 64, .length = length}) <= 13);
    auto const crowded =
        st::stretched(st::Axis{.cells = 96}, [](double s) { return std::expm1(5 * s) / std::expm1(5); });
    CHECK(count_on(crowded, crowded) <= 13);

    for (double const contrast : {1e-6, 1e4}) {
        Square const it(100);
        st::assign(it.f, 1e-3);
        st::assign(it.k, [&](double x, double y) { return std::hypot(x - 0.5, y - 0.4) < 0.2 ? contrast : 1; });
        CHECK(iterations_of(it.solver({.tolerance = 1e-7})) <= 16);
    }
    CHECK(iterations_of(Square(100).solver({}, {.along_y = 1e-4})) <= 13);
}

TEST_CASE("constant coefficients give the same bits as a field of them, though their rows are relaxed in pairs") {
    Square const it(64);
    auto const from_field = it.solver();
    st::run(from_field);
    auto const expected = st::gather(it.u);
    st::assign(it.u, 0);
    auto const from_number = st::solve({}, Poisson{}, it.u, it.f);
    st::run(from_number);
    CHECK(convergence(from_number).iterations == convergence(from_field).iterations);
    CHECK((st::gather(it.u) == expected));
}

TEST_CASE("explain names the method that suits the operator") {
    auto const text_for = [](Terms<double> const& of, st::SolveOptions const& options = {}) {
        auto const solver = Square(16).solver(options, of);
        st::run(solver);
        return st::explanation(st::make_step(solver));
    };
    check_message(text_for({}), {"is linear", "method: conjugate gradients\n", "geometric multigrid", "{8, 8}",
                                 "without the time of solves"});
    check_message(text_for({.wind = 5}), {"method: BiCGStab"});
    check_message(text_for({.along_y = 0}), {"direct banded solve along x"});
    check_message(text_for({.growth = 1}), {"nonlinear", "Newton's", "conjugate gradients"});
    check_message(text_for({.along_y = 0}, {.method = st::Method::gmres, .preconditioner = st::multigrid()}),
                  {"GMRES", "multigrid"});
    check_message(st::explanation(Square(16).solver()), {"conjugate gradients if", "BiCGStab"});
}

TEST_CASE("strong advection and indefinite problems converge") {
    CHECK(iterations_of(Square(64).solver({}, {.wind = 400})) <= 25);
    Square const it(32);
    st::assign(it.f, mode);
    st::assign(it.u, bumps);
    st::run(it.solver({.tolerance = 1e-10}, {.mass = -120}));
    CHECK(distance(it.u, [](double x, double y) {
              return mode(x, y) / (eigenvalue(1, 32) + eigenvalue(2, 32) - 120);
          }) < 1e-9);
}

TEST_CASE("a singular problem keeps its mean") {
    Square const it(30, st::neumann(0));
    st::assign(it.f, [](double x, double) { return std::cos(pi * x); });
    st::assign(it.u, [](double x, double) { return 6 * x; });
    st::run(it.solver({.tolerance = 1e-11}));
    auto const exact = [](double x, double) { return 3 + std::cos(pi * x) / eigenvalue(1, 30); };
    CHECK(distance(it.u, exact) < 1e-10);

    st::assign(it.f, [](double x, double) { return 5 + std::cos(pi * x); });
    st::assign(it.u, 3);
    st::run(it.solver({.tolerance = 1e-11, .remove_mean = true}));
    CHECK(distance(it.u, exact) < 1e-10);

    st::assign(it.f, 0);
    st::run(it.solver({.tolerance = 1e-11}));
    CHECK(distance(it.u, [](double, double) { return 3; }) < 1e-10);

    // A large mean does not hide the rest.
    st::assign(it.f, [](double x, double) { return 1e9 + std::cos(pi * x); });
    st::assign(it.u, 3);
    st::run(it.solver({.remove_mean = true}));
    CHECK(distance(it.u, exact) < 1e-5);

    // A wind changes which right sides are compatible, but a constant one never is.
    st::assign(it.f, 5);
    st::assign(it.u, [](double x, double) { return 6 * x; });
    st::run(it.solver({.tolerance = 1e-11, .remove_mean = true}, {.wind = 3}));
    CHECK(distance(it.u, [](double, double) { return 3; }) < 1e-9);
}

TEST_CASE("a banded solve agrees with the Thomas algorithm") {
    constexpr std::size_t n = 21;
    Square const it(n);
    st::assign(it.k, [](double x, double y) { return 1 + x * y; });
    auto const solver = it.solver({}, {.along_y = 0, .mass = 3});
    CHECK(iterations_of(solver) == 1);
    auto const k = st::gather(it.k);
    auto const u = st::gather(it.u);
    auto right = st::gather(it.f);
    for (std::size_t row = 0; row < n * n; row += n) {
        auto const face = [&](std::size_t i) {
            return n * n *
                   (i == 0   ? 2 * k[row]
                    : i == n ? 2 * k[row + n - 1]
                             : 2 / (1 / k[row + i - 1] + 1 / k[row + i]));
        };
        std::vector<double> diagonal{3 + face(0) + face(1)};
        for (std::size_t i = 1; i < n; ++i) {
            right[row + i] += face(i) / diagonal.back() * right[row + i - 1];
            diagonal.push_back(3 + face(i) + face(i + 1) - face(i) * face(i) / diagonal.back());
        }
        double value = 0;
        for (std::size_t i = n; i-- > 0;) {
            value = (right[row + i] + face(i + 1) * value) / diagonal[i];
            CHECK(u[row + i] == About(value).within(1e-14));
        }
    }
}

TEST_CASE("Newton's method converges quadratically, and its line search survives an overflow") {
    Square const it(24);
    st::assign(it.f, [](double x, double y) {
        return (eigenvalue(1, 24) + eigenvalue(2, 24)) * 9 * mode(x, y) + std::exp(9 * mode(x, y));
    });
    auto const solver = it.solver({.tolerance = 1e-12}, {.growth = 1});
    CHECK(iterations_of(solver) <= 12);
    CHECK(distance(it.u, [](double x, double y) { return 9 * mode(x, y); }) < 1e-9);
    auto const history = residual_history(solver);
    CHECK(std::ranges::is_sorted(history, std::greater<>()));
    CHECK(history[history.size() - 2] < 0.01 * history[history.size() - 3]);
}

struct Bistable {
    SURI_FN constexpr auto operator()(auto u) const { return laplace(u) + 100 * (u - u * u * u); }
};

TEST_CASE("a nonlinear problem that zero solves can find another solution, and can start from that") {
    Square const it(12);
    st::assign(it.u, 1);
    auto const solver = st::solve({}, Bistable{}, it.u);
    st::run(st::make_step(solver), 4);
    CHECK(st::gather(it.u)[78] > 0.9);
    CHECK(convergence(solver).iterations == 0);
}

struct Rescale {
    SURI_FN constexpr void operator()(auto k) const { next(k) = 2 * k; }
};

TEST_CASE("the matrices are built again only when a coefficient has changed") {
    Square const it(12);
    auto const solver = it.solver({.tolerance = 1e-12});
    st::run(solver);
    st::assign(it.f, mode);
    st::run(st::make_step(solver), 3);
    check_message(st::explanation(solver), {"built so far: 1\n"});
    st::run(st::make_step(st::stage(Rescale{}, it.k), solver), 3);
    check_message(st::explanation(solver), {"built so far: 4\n"});
    CHECK(distance(it.u, [](double x, double y) { return mode(x, y) / (eigenvalue(1, 12) + eigenvalue(2, 12)) / 8; }) <
          1e-13);
}

struct Radiate {
    SURI_FN constexpr auto operator()(auto T) const { return -T * T * T * T; }
};

TEST_CASE("a wall's formula may depend on the unknown, and the unknown may hold floats") {
    auto const grid = st::make_grid<Cpu>(st::Axis{.cells = 10}, st::Axis{.cells = 4});
    auto const T = st::make_field<float>(
        grid, "T", {.x_low = st::dirichlet(2), .x_high = st::neumann(grid, Radiate{}, st::itself), .y = st::even()});
    st::run(st::solve({.tolerance = 1e-6}, Poisson{}, T, 0));
    double const last = st::gather(T)[9];
    CHECK(distance(T, [&](double x, double) { return 2 - std::pow(last, 4) * x; }) < 1e-4);
}

} // namespace test::solving
