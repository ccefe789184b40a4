// The grid's clock under a run loop.
#include "support.hpp"

#include <cmath>

namespace test {
namespace {

struct Same {
    SURI_FN constexpr auto operator()(auto t) const { return t; }
};

struct Lengthen {
    SURI_FN constexpr void operator()(auto dt, auto n) const { next(dt) = select(n < 50, 1.0, 9.0); }
};

std::vector<Index> steps_with_output(Line const& line, auto const& step, io::LoopOptions const& options) {
    std::vector<Index> steps;
    quiet_loop(line.u, step, options, [&](Index done, io::Background&) { steps.push_back(done); });
    return steps;
}

} // namespace

TEST_CASE("whatever reads the time sees each step's, however often output comes") {
    auto const check = [](auto const& make_step) {
        Line const by_hand;
        auto const step = make_step(by_hand);
        for (int n = 0; n < 40; ++n) {
            st::set_clock(by_hand.grid, n * 0.1, n);
            st::run(step);
        }
        REQUIRE(st::max(by_hand.u) > 1);
        for (Index const every : {0, 1, 7}) {
            io::LoopOptions const options{.steps = 40, .dt = 0.1, .output_steps = every};
            Line const batched;
            steps_with_output(batched, make_step(batched), options);
            Line const called;
            steps_with_output(called, [own = make_step(called)] { st::run(own); }, options);
            CHECK(gather(batched.u) == gather(by_hand.u));
            CHECK(gather(called.u) == gather(by_hand.u));
            CHECK(st::current_time(batched.grid) == 40 * 0.1);
        }
    };
    check([](Line const& line) { return st::make_step(st::stage(Gain{}, line.u, st::current_time)); });
    check([](Line const& line) {
        return st::make_step(st::stage(Gain{}, line.u, st::current_time), st::tick(line.grid, 0.1));
    });
    check([](Line const& line) { return st::make_step(st::sources(line.u, {{2.5}}, Same{}, st::current_time)); });
    check([](Line const& line) {
        auto const walled = st::make_field<double>(line.grid, "w", st::dirichlet(line.grid, Same{}, st::current_time));
        return st::make_step(st::stage(Spread{}, walled, 0.2), st::stage(Gain{}, line.u, walled));
    });
    check([](Line const& line) {
        auto const add_time = [grid = line.grid](auto const&, auto u) { u(0) += st::current_time(grid); };
        return st::make_step(st::opaque("add time", add_time, uses(line.u, st::read | st::write)));
    });
}

TEST_CASE("a loop's dt overrides a tick that differs, and says so") {
    Line const line;
    auto const go = [&](double dt, Index steps) {
        return warnings_of(
            [&] { quiet_loop(line.u, st::make_step(st::tick(line.grid, 0.5)), {.steps = steps, .dt = dt}); });
    };
    CHECK(go(0.5, 10).empty());
    check_message(go(2, 20), {"adds 0.5", "dt is 2"});
    CHECK(st::current_time(line.grid) == 25);
}

TEST_CASE("steps that output runs do not shift the clock") {
    Line const line;
    auto const diagnose = st::make_step(st::stage(Gain{}, line.field("d"), 1), st::tick(line.grid, 9));
    auto const step = st::make_step(st::sources(line.u, {{0.5}}, std::vector<double>{1, 2, 4, 8}),
                                    st::stage(Gain{}, line.u, st::current_time));
    quiet_loop(line.u, step, {.steps = 4, .dt = 100, .output_steps = 2},
               [&](Index, io::Background&) { run(diagnose); });
    CHECK(st::max(line.u) == 615);
    CHECK(st::current_time(line.grid) == 400);
}

TEST_CASE("a loop keeps the clock that it finds, and a restart keeps its every bit") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    auto const leg = [&](double dt, Index steps, std::string const& restart) {
        Line const line;
        st::set_clock(line.grid, 1950);
        quiet_loop(line.u, line.step(), {.steps = steps, .dt = dt, .restart = restart, .checkpoint = path});
        return st::current_time(line.grid);
    };
    leg(0.1, 1, "");
    for (Index steps = 2; steps < 10; ++steps)
        CHECK(leg(0.1, steps, path) == std::fma(static_cast<double>(steps), 0.1, 1950));
    CHECK(leg(0.1, 10, path) == 1951);
    CHECK(leg(0.25, 18, path) == 1953);

    // The first release stored no residue.
    for (Index steps = 4; steps < 12; ++steps) {
        Line const line;
        quiet_loop(line.field("P"), [] {}, {.steps = steps, .dt = 0.1, .restart = FIXTURE_DIR "/version_1/traces.h5"});
        CHECK(st::current_time(line.grid) == static_cast<double>(steps) * 0.1);
    }
}

TEST_CASE("output times do not drift, however many the steps and however late the time") {
    auto const multiples = [](Index steps, Index every) {
        std::vector<Index> all;
        for (Index step = 0; step <= steps; step += every)
            all.push_back(step);
        return all;
    };
    for (double const start : {0.0, -1950.0, 1.7e9}) {
        CAPTURE(start);
        Line const line;
        st::set_clock(line.grid, start);
        CHECK(steps_with_output(line, line.step(), {.steps = 600, .dt = 0.001, .output_time = 0.1}) ==
              multiples(600, 100));
        Line const ticked;
        st::set_clock(ticked.grid, start);
        CHECK(steps_with_output(ticked, st::make_step(st::tick(ticked.grid, 0.001)),
                                {.steps = 600, .output_time = 0.1}) == multiples(600, 100));
    }
    Line const line;
    Index const steps = thorough ? 1'000'000 : 100'000;
    CHECK(steps_with_output(line, st::make_step(st::tick(line.grid, 0.001)), {.steps = steps, .output_time = 10}) ==
          multiples(steps, 10'000));
}

TEST_CASE("output comes on time when the time step jumps") {
    Line const line;
    auto const dt = st::make_scalar(line.grid, "dt");
    auto const step = st::make_step(st::stage(Lengthen{}, dt, st::step_number), st::tick(line.grid, dt));
    // The time is 50 after step 50, 104 after step 56, and 203 after step 67.
    CHECK(steps_with_output(line, step, {.steps = 70, .output_time = 100}) == std::vector<Index>{0, 56, 67, 70});
}

} // namespace test
