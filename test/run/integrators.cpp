#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <cmath>

namespace test {

struct Force {
    SURI_FN constexpr void operator()(auto force, auto x, auto t) const { next(force) = t - x * x * x; }
};

struct Move {
    SURI_FN constexpr void operator()(auto x, auto v) const { rate(x) = v; }
};

struct Pull {
    SURI_FN constexpr void operator()(auto v, auto force) const { rate(v) = force + v(1); }
};

using State = suri::Vec<2, double>;

/// What these stages say, for fields that are the same everywhere.
State rates(State const& y, double t) {
    return {y[1], t - y[0] * y[0] * y[0] + y[1]};
}

State by_euler(State const& y, double t, double dt) {
    return y + dt * rates(y, t);
}

State by_rk3(State y, double t, double dt) {
    State w;
    for (auto const [alpha, beta, c] : {std::array{0.0, 1.0 / 3, 0.0}, std::array{-5.0 / 9, 15.0 / 16, 1.0 / 3},
                                        std::array{-153.0 / 128, 8.0 / 15, 0.75}}) {
        w = alpha * w + dt * rates(y, t + c * dt);
        y = y + beta * w;
    }
    return y;
}

State by_rk4(State const& y, double t, double dt) {
    State const k1 = rates(y, t);
    State const k2 = rates(y + dt / 2 * k1, t + dt / 2);
    State const k3 = rates(y + dt / 2 * k2, t + dt / 2);
    return y + dt / 6 * (k1 + 2.0 * k2 + 2.0 * k3 + rates(y + dt * k3, t + dt));
}

TEMPLATE_LIST_TEST_CASE("each integrator takes its textbook's steps, in the written region alone", "",
                        AcceleratorsAndMock) {
    auto const check = [](auto const& integrator, auto const& textbook) {
        auto const grid = st::make_grid<TestType>(axis(19, true));
        auto const x = st::make_field<double>(grid, "x");
        auto const v = st::make_field<double>(grid, "v");
        auto const partial = st::make_field<double>(grid, "partial");
        auto const force = st::make_field<double>(grid, "force");
        auto const dt = st::make_scalar(grid, "dt");
        st::assign(x, 1);
        st::assign(partial, 1);
        auto const step = integrator(dt, st::stage(Force{}, force, x, st::current_time), st::stage(Move{}, x, v),
                                     st::stage(Pull{}, v, force), st::stage(Move{}, inner(partial), v));
        State y{1.0, 0.0};
        double t = 0;
        for (double const length : {0.25, 0.125, 0.5}) {
            st::assign(dt, length);
            st::run(step);
            y = textbook(y, t, length);
            t += length;
        }
        CHECK(std::abs(st::min(x) - y[0]) < 1e-14);
        CHECK(std::abs(st::max(v) - y[1]) < 1e-14);
        CHECK(st::gather(inner(partial)) == st::gather(inner(x)));
        CHECK(st::gather(partial).front() == 1);
        CHECK(st::current_time(grid) == t);
        CHECK(st::step_number(grid) == 3);
    };
    check([](auto const&... parts) { return st::euler(parts...); }, by_euler);
    check([](auto const&... parts) { return st::rk3(parts...); }, by_rk3);
    check([](auto const&... parts) { return st::rk4(parts...); }, by_rk4);
}

struct Warm {
    SURI_FN constexpr void operator()(auto T, auto heating) const { rate(T) = heating; }
};

TEMPLATE_LIST_TEST_CASE("rk4 rounds a small increment once, as the textbook does", "", AcceleratorsAndMock) {
    auto const check = [](auto start, auto heating_type) {
        using T = decltype(start);
        auto const grid = st::make_grid<TestType>(axis(60));
        auto const F = st::make_field<T>(grid, "T");
        auto const heating = st::make_field<decltype(heating_type)>(grid, "heating");
        double const last_bit = std::nextafter(start, 2 * start) - start;
        auto const increment = [&](double x) { return (x - 30) * 0.13 * last_bit; };
        st::assign(F, start);
        st::assign(heating, increment);
        st::run(st::rk4(1.0, st::stage(Warm{}, F, heating)), 10);
        auto const expected = tabulate(60, [&](Index i) {
            T value = start;
            for (int step = 0; step < 10; ++step)
                value += static_cast<T>(increment(static_cast<double>(i) + 0.5));
            return value;
        });
        CHECK(st::gather(F) == expected);
    };
    check(288.0F, 0.0F);
    check(256.0F, 0.0F); // where the last bit changes
    check(288.0F, 0.0);
    check(-1e9, 0.0);
}

struct Halve {
    SURI_FN constexpr void operator()(auto x) const { next(x) = x / 2; }
};

#if !SURI_GPU_COMPILER
TEST_CASE("Euler and RK3 take two arrays for a variable, and RK4 three") {
    auto const grid = st::make_grid<AccMockGpu>(axis(1000, true));
    st::set_clock(grid, 0);
    Index const before = MockApi::state.bytes_in_use;
    auto const x = st::make_field<double>(grid, "x");
    Index const array = MockApi::state.bytes_in_use - before;
    auto const arrays_after = [&](auto const& step) {
        st::run(step, 2);
        return (MockApi::state.bytes_in_use - before) / array;
    };
    CHECK(arrays_after(st::euler(0.1, st::stage(Pull{}, x, x))) == 2);
    CHECK(arrays_after(st::rk3(0.1, st::stage(Pull{}, x, x))) == 2);
    CHECK(arrays_after(st::rk4(0.1, st::stage(Pull{}, x, x))) == 3);
}

struct Rewind {
    SURI_FN constexpr void operator()(auto time, auto /*any_scalar*/) const { next(time) = 0; }
};

TEST_CASE("the clock does not drift, whatever advances it") {
    auto const grid = st::make_grid<suri::AccSerial>(axis(1, true));
    auto const x = st::make_field<double>(grid, "x");
    auto const move = st::stage(Move{}, x, x);
    constexpr Index steps = 2000;
    for (double const start : {0.0, 1950.0, -1e9}) {
        for (double const dt : {0.1, 1e-3 / 3, 1e-8}) { // the last is lost in any one sum with -1e9
            auto const time_after = [&](auto const& step) {
                st::set_clock(grid, start);
                st::run(step, steps);
                return st::current_time(grid);
            };
            suri::detail::Instant on_host{start, 0};
            for (Index step = 0; step < steps; ++step)
                on_host = after(on_host, dt);
            double const exact = std::fma(double{steps}, dt, start);
            CHECK(on_host.time == exact);
            CHECK(time_after(st::make_step(st::tick(grid, dt))) == exact);
            CHECK(time_after(st::rk3(dt, move)) == exact);
            CHECK(time_after(st::rk4(dt, move)) == exact);
        }
    }

    // Nothing of a large time is left once a stage has set another.
    st::run(st::make_step(st::stage(Rewind{}, st::current_time, st::make_scalar(grid, "s")), st::tick(grid, 0.1)));
    CHECK(st::current_time(grid) == 0.1);
    for (int before = 1; before < 200; ++before) {
        st::set_clock(grid, 0);
        st::run(st::make_step(st::tick(grid, 0.1)), before);
        double const end = st::current_time(grid) * 1.01;
        st::run(st::tick(grid, end - st::current_time(grid)));
        CHECK(st::current_time(grid) == end);
    }
}

TEST_CASE("a misused rate names its stage and field") {
    auto const grid = st::make_grid<suri::AccSerial>(axis(4, true));
    auto const x = st::make_field<double>(grid, "x");
    auto const move = st::stage(Move{}, x, x);
    CHECK_ERROR(st::make_step(move), "\"Move\" gives a rate of \"x\"", "euler, rk3 or rk4");
    CHECK_ERROR(st::rk3(0.1, st::stage(Halve{}, x)), "\"Halve\" gives no rate");
    CHECK_ERROR(st::rk3(0.1, move, st::stage(Halve{}, x)), "\"Halve\" writes \"x\", which also has a rate");
    CHECK_ERROR(st::rk3(0.1, move, move), "\"Move\" is given twice");
    CHECK_ERROR(st::rk4(0.1, move, st::tick(grid, 1)), "sets \"time\" in the middle of a step");
    CHECK_ERROR(st::euler(NAN, move), "dt is nan");
}

TEST_CASE("iterate stops at the tolerance, at the limit, or at a NaN") {
    auto const x = st::make_field<double>(st::make_grid<suri::AccSerial>(axis(4)), "x");
    auto const from = [&](double start, st::IterateOptions const& options) {
        st::assign(x, start);
        return st::iterate(st::make_step(st::stage(Halve{}, x)), options, [&] { return st::max(x); });
    };
    auto const [converged, iterations, residual] = from(1024, {.tolerance = 1, .limit = 100, .every = 4});
    CHECK((converged && iterations == 12 && residual == 0.25));
    auto const cut_short = from(1024, {.tolerance = 1, .limit = 7, .every = 4});
    CHECK((!cut_short.converged && cut_short.iterations == 7 && cut_short.residual == 8));
    auto const broken = from(NAN, {.tolerance = 1, .limit = 100, .every = 4});
    CHECK((!broken.converged && broken.iterations == 4));
    CHECK_ERROR(from(1, {.tolerance = 1}), "limit 0");
}
#endif

} // namespace test
