#include "support.hpp"

#include <suri/backends/fibers.hpp>

namespace test {
namespace {

struct Leapfrog {
    SURI_FN constexpr void operator()(auto later, auto now, auto old) const {
        next(later) = 2 * now - old + laplace(now);
    }
};

struct Affine {
    SURI_FN constexpr void operator()(auto y, auto a, auto b) const { next(y) = a * y + b; }
};

struct Settle {
    SURI_FN constexpr void operator()(auto p, auto y, auto step) const { rate(p) = y() + step - p(); }
};

struct Largest {
    SURI_FN constexpr void operator()(auto most, auto p) const { next(most) = p; }
};

struct Unsettled {
    SURI_FN constexpr auto operator()(auto p, auto y, auto step) const { return abs(y() + step - p()); }
};

} // namespace

TEMPLATE_TEST_CASE("time levels rotate with no copy", "", Cpu, suri::AccFibers) {
    auto const grid = st::make_grid<TestType>(axis(50, true));
    auto const u = st::make_fields<double, 3>(grid, "u");
    // At a Courant number of 1, leapfrog moves a wave by exactly one cell.
    auto const pulse = [](double from) { return [=](double x) { return x > from && x < from + 3 ? 1 : 0; }; };
    st::assign(u[0], pulse(4));
    st::assign(u[1], pulse(5));
    auto const step = st::make_step(st::stage(Leapfrog{}, u[2], u[1], u[0]), st::rotate_levels(u));
    st::run(step, 7, {.tiles = {.steps = 4, .x = 16}});
    CHECK(deviation(u[1], pulse(12)) == 0);

    auto const address = [](auto const& field) { return suri::detail::state_of(field)->data(); };
    auto const* const before = address(u[1]);
    st::run(st::rotate_levels(u[0], u[1]));
    CHECK(address(u[0]) == before);
    CHECK_ERROR(st::rotate_levels(u[0], u[0]), "\"u[0]\" is given twice");
    CHECK_ERROR(st::rotate_levels(inner(u[0]), u[1]), "only entire fields");
}

TEST_CASE("a step is put together at run time") {
    auto const grid = st::make_grid<Cpu>(axis(2));
    std::array<st::Field<double, 1, Cpu>, 2> y;
    CHECK_ERROR(st::gather(y[0]), "before it has been made");
    for (auto& field : y)
        field = st::make_field<double>(grid, "y");

    st::AnyStep<Cpu> step;
    CHECK_ERROR(st::run(step), "no stages");
    CHECK_ERROR(st::explanation(step), "no stages");
    std::vector<st::AnyStep<Cpu>> parts;
    for (double const digit : {1, 2, 3})
        parts.emplace_back(st::stage(Affine{}, y[0], 10, digit));
    step = st::make_step(step, parts, st::tick(grid, 0.5));
    st::run(step, 2);
    CHECK(st::gather(y[0])[1] == 123123);
    CHECK(st::current_time(grid) == 1);

    step = st::stage(Settle{}, y[1], y[0], st::step_number);
    CHECK_ERROR(st::run(step), "only an integrator");
    st::run(st::euler(1, step));
    CHECK(st::gather(y[1])[0] == 123125);
}

TEMPLATE_TEST_CASE("an inner iteration moves neither the clock nor a source's table", "", Cpu, suri::AccFibers) {
    auto const grid = st::make_grid<TestType>(axis(3));
    auto const y = st::make_field<double>(grid, "y");
    auto const p = st::make_field<double>(grid, "p");
    auto const relax = st::euler(0.5, st::stage(Settle{}, p, y, st::step_number));
    auto const residual = [=] { return st::max_of(Unsettled{}, p, y, st::step_number); };
    auto const solve = st::inner_iteration(relax, {.tolerance = 1e-9, .limit = 100}, residual);
    auto const source = st::sources(y, {{1.5}}, std::vector{1.0, 10.0, 100.0});
    st::run(st::make_step(source, solve, st::tick(grid, 0.25)), 3);
    CHECK(st::gather(p)[1] == About(111 + 2).within(1e-9));
    CHECK(st::current_time(grid) == 0.75);
    CHECK(st::step_number(grid) == 3);
    CHECK(convergence(solve).converged);
    CHECK(convergence(solve).iterations == 40);

    st::assign(p, 0);
    st::run(st::repeated(relax, 3));
    CHECK(st::gather(p)[1] == (111 + 3) * 0.875);
    CHECK(st::current_time(grid) == 0.75);

    CHECK_ERROR(st::run(st::inner_iteration(relax, {.limit = 2}, residual)), "\"iteration of Settle\"",
                "after 2 iterations", "must_converge");
    auto const rough = st::inner_iteration(relax, {.limit = 2, .must_converge = false}, residual);
    st::run(rough);
    CHECK(!convergence(rough).converged);
    CHECK_ERROR(st::repeated(relax, 0), "1 or more");
}

TEST_CASE("a repeated integrator fuses, unless its dt comes from a reduction") {
    auto const grid = st::make_grid<Cpu>(axis(3));
    auto const p = st::make_field<double>(grid, "p");
    auto const y = st::make_field<double>(grid, "y");
    auto const dt = st::make_scalar(grid, "dt", 0.5);
    auto const twice = st::repeated(st::euler(dt, st::stage(Settle{}, p, y, 1.0)), 2);
    st::RunOptions const fused{.tiles = {.steps = 2}};
    st::run(twice, 2, fused);
    CHECK(st::max(p) == 15.0 / 16);

    st::assign(p, 0);
    st::run(st::make_step(twice, st::stage(Largest{}, st::max_over(p).into(dt), p)), 2, fused);
    CHECK(st::max(p) == 63.0 / 64); // The second step has dt = 3/4.
}

TEMPLATE_TEST_CASE("a step within an integrator leaves the integrator's earlier state alone", "", Cpu,
                   suri::AccFibers) {
    auto const grid = st::make_grid<TestType>(axis(8, true), axis(4, true));
    auto const p = st::make_field<double>(grid, "p");
    auto const y = st::make_field<double>(grid, "y");
    auto const with = [&](auto const& part) {
        st::assign(p, 0);
        st::run(st::ssp_rk3(0.5, st::stage(Settle{}, p, y, 1.0), st::after_substep(part)));
        return st::gather(p);
    };
    auto const halve = st::stage(Affine{}, p, 0.5, 0.0);
    st::IterateOptions const twice{.limit = 2, .every = 2, .run = {.tiles = {.steps = 2, .x = 8, .y = 4}}};
    CHECK(with(st::inner_iteration(halve, twice, [] { return 0.0; })) == with(st::repeated(halve, 2)));

    auto const smooth = [&](auto const& /*unused*/, auto /*view*/) { st::run(st::stage(Leapfrog{}, p, p, y)); };
    CHECK_ERROR(with(st::opaque("smooth", smooth, uses(y, st::read))), "second buffer of \"p\"");
    CHECK_NOTHROW(st::run(st::stage(Leapfrog{}, p, p, y)));
}

} // namespace test
