#include "support.hpp"
#include "support/accelerators.hpp"

#include <numeric>

namespace test {
namespace {

struct Forced {
    SURI_FN constexpr void operator()(auto y, auto t, auto by) const { rate(y) = by * cos(t) * y * y; }
};

struct Clip {
    SURI_FN constexpr void operator()(auto y, auto most) const { next(y) = min(y(1), most()); }
};

/// Dormand and Prince's scheme of fifth order has rows of more than four entries.
st::Tableau dormand_prince() {
    return {.a = {{},
                  {0.2},
                  {3. / 40, 9. / 40},
                  {44. / 45, -56. / 15, 32. / 9},
                  {19372. / 6561, -25360. / 2187, 64448. / 6561, -212. / 729},
                  {9017. / 3168, -355. / 33, 46732. / 5247, 49. / 176, -5103. / 18656}},
            .b = {35. / 384, 0, 500. / 1113, 125. / 192, -2187. / 6784, 11. / 84}};
}

/// Solves y' = cos(t) y² from y = 1/2.
struct Ode {
    Ode() { st::assign(y, 0.5); }

    auto rate(double by = 1) const { return st::stage(Forced{}, y, st::current_time, by); }

    double after(st::AnyStep<Cpu> const& step, Index count) const {
        st::run(step, count);
        return st::gather(y)[0];
    }

    st::Grid<Cpu, 1> grid = st::make_grid<Cpu>(axis(3, true));
    st::Field<double, 1, Cpu> y = st::make_field<double>(grid, "y");
};

/// Takes a step of the scheme by hand, and limits each stage's state.
double by_hand(st::Tableau const& tableau, double y, double dt, double most) {
    std::vector<double> rates{y * y};
    auto rows = tableau.a;
    rows.push_back(tableau.b);
    double state = y;
    for (auto const& row : rows) {
        state = std::min(y + dt * std::inner_product(row.begin(), row.end(), rates.begin(), 0.0), most);
        rates.push_back(std::cos(dt * std::accumulate(row.begin(), row.end(), 0.0)) * state * state);
    }
    return state;
}

} // namespace

TEST_CASE("SSP schemes and tableaus have their orders, also on a rate that depends on the time") {
    auto const order = [](auto const& integrator) {
        return order_of(
            [&](Index steps) {
                Ode const ode;
                return std::abs(ode.after(integrator(1.0 / static_cast<double>(steps), ode.rate()), steps) -
                                1 / (2 - std::sin(1.0)));
            },
            40);
    };
    CHECK(order([](double dt, auto const& rate) { return st::ssp_rk2(dt, rate); }) == About(2).within(0.2));
    CHECK(order([](double dt, auto const& rate) { return st::ssp_rk3(dt, rate); }) == About(3).within(0.2));
    CHECK(order([](double dt, auto const& rate) {
              return st::runge_kutta({{{0, 0}, {0.5, 0}}, {0, 1}, {0, 0.5}}, dt, rate);
          }) == About(2).within(0.2));
    CHECK(order([](double dt, auto const& rate) { return st::runge_kutta(dormand_prince(), dt, rate); }) > 4.8);
}

TEST_CASE("rates from several stages add up, each in its own region") {
    Ode const whole;
    Ode const half;
    Ode const parts;
    auto rates = tabulate(5, [&](Index) { return parts.rate(0.1); });
    rates.push_back(st::stage(Forced{}, within(parts.y, {{0}, {2}}), st::current_time, 0.5));
    CHECK(parts.after(st::rk4(0.1, rates), 5) == About(whole.after(st::rk4(0.1, whole.rate()), 5)).within(1e-14));
    CHECK(st::gather(parts.y)[2] == About(half.after(st::rk4(0.1, half.rate(0.5)), 5)).within(1e-14));
}

TEST_CASE("a limiter acts on the state of each substep") {
    // Some states pass the limit, but the last does not.
    constexpr double dt = 2.5;
    constexpr double most = 0.7;
    auto const limited = [&](auto const& integrator) {
        Ode const ode;
        return ode.after(integrator(ode.rate(), st::after_substep(st::stage(Clip{}, ode.y, most))), 1);
    };
    st::Tableau const classical{{{0.5}, {0, 0.5}, {0, 0, 1}}, {1. / 6, 1. / 3, 1. / 3, 1. / 6}};
    double const expected = by_hand(classical, 0.5, dt, most);
    CHECK(expected < most);
    CHECK(expected != by_hand(classical, 0.5, dt, 100));
    CHECK(limited([&](auto const&... parts) { return st::rk4(dt, parts...); }) == About(expected).within(1e-14));

    double const second = std::min(0.375 + 0.25 * (most + dt * std::cos(dt) * most * most), most);
    double const third = 0.5 / 3 + 2 * (second + dt * std::cos(dt / 2) * second * second) / 3;
    CHECK(limited([&](auto const&... parts) { return st::ssp_rk3(dt, parts...); }) == About(third).within(1e-14));
}

TEST_CASE("a bad tableau or a misplaced stage is refused") {
    Ode const ode;
    auto const with = [&](st::Tableau const& tableau) { return st::runge_kutta(tableau, 0.1, ode.rate()); };
    CHECK_ERROR(with({{{0.5}}, {1}}), "implicit");
    CHECK_ERROR(with({{{1}}, {0, 0}}), "add up to 0");
    CHECK_ERROR(with({{{1}}, {0.25, 0.25, 0.5}}), "1 rows in a, 3 weights");
    CHECK_ERROR(with({{{NAN}}, {0.5, 0.5}}), "not finite");
    CHECK_ERROR(with({{{1}}, {0.5, 0.5}, {1, 1}}), "c begins with 1");
    CHECK_ERROR(st::euler(0.1, ode.rate(), st::stage(Clip{}, ode.y, 1.0)), "also has a rate", "after_substep");
    CHECK_ERROR(st::euler(0.1, ode.rate(), st::after_substep(ode.rate())), "gives a rate");
    CHECK_ERROR(st::euler(0.1, ode.rate(), st::rk3(0.1, ode.rate())), "already part of an integrator");
    CHECK_ERROR(st::ssp_rk2(0.1, ode.rate(), st::after_substep(st::sources(ode.y, {{1.0}}, std::vector{1.0}))),
                "is a source", "outside");
    CHECK_ERROR(st::euler(0.1, st::AnyStep<Cpu>()), "no stages");
    auto const iteration = st::inner_iteration(st::stage(Clip{}, ode.y, 1.0), {.limit = 1}, [] { return 0.0; });
    CHECK_ERROR(st::ssp_rk2(0.1, ode.rate(), st::after_substep(iteration)), "second buffer of \"y\"");
}

} // namespace test
