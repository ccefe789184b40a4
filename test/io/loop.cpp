#include "support.hpp"

#include <support/child.hpp>

#include <csignal>
#include <thread>

#include <pty.h>

namespace test {
namespace {

std::vector<Index> output_steps(io::State const& state, auto const& step, io::LoopOptions options) {
    std::vector<Index> steps;
    options.progress = false;
    io::run_loop(state, step, options, [&](Index done, io::Background&) { steps.push_back(done); });
    return steps;
}

} // namespace

TEST_CASE("a loop's output comes at the same steps, with or without a restart") {
    Scratch const folder;
    auto const path = folder / "run.h5";
    HostSample const whole;
    HostSample const first;
    HostSample const second;
    whole.fill();
    first.fill();
    CHECK(output_steps(whole.state(), whole.step(), {.steps = 25, .output_steps = 10}) ==
          std::vector<Index>{0, 10, 20, 25});
    CHECK(output_steps(first.state(), first.step(), {.steps = 10, .checkpoint = path}) == std::vector<Index>{0, 10});
    CHECK(output_steps(second.state(), second.step(), {.steps = 25, .output_steps = 10, .restart = path}) ==
          std::vector<Index>{20, 25});
    CHECK(second.values() == whole.values());
    CHECK_ERROR(output_steps(second.state(), second.step(), {.steps = 9, .restart = path}), "run.h5", "at step 10");
    CHECK_ERROR(output_steps(second.state(), second.step(), {.steps = 30, .output_time = -1}), "output_time");
}

TEST_CASE("output by time comes at the first step that reaches each multiple") {
    auto const check = [](std::function<double(Index)> const& time_after, double interval, Index steps) {
        HostSample const sample;
        std::vector<Index> expected{0};
        for (Index n = 1; n <= steps; ++n)
            if (n == steps ||
                std::floor(time_after(n) / interval + 1e-9) > std::floor(time_after(n - 1) / interval + 1e-9))
                expected.push_back(n);
        Index done = 0;
        auto const step = [&] { st::set_clock(sample.grid, time_after(++done)); };
        CHECK(output_steps(sample.T, step, {.steps = steps, .output_time = interval}) == expected);
    };
    check([](Index n) { return 0.1 * static_cast<double>(n); }, 0.3, 100);
    check([](Index n) { return 0.7 * static_cast<double>(n); }, 0.3, 10);
    check([](Index n) { return std::sqrt(n); }, 7, 1000);
    check([](Index n) { return std::expm1(0.01 * static_cast<double>(n)); }, 9, 500);
    check([](Index n) { return static_cast<double>(n) + 15 * std::sin(static_cast<double>(n) / 40); }, 100, 1000);

    HostSample const still;
    CHECK_ERROR(output_steps(still.T, [] {}, {.steps = 99, .output_time = 1}), "tick");
    CHECK(output_steps(HostSample().T, [] {}, {.steps = 7, .dt = 0.1, .output_time = 0.3}) ==
          std::vector<Index>{0, 3, 6, 7});
}

TEST_CASE("a loop stops with a checkpoint at a signal, or when its time is up") {
    Scratch const folder;
    io::LoopOptions options{.steps = Index{1} << 40, .checkpoint = folder / "run.h5", .progress = false};
    for (int const signal : {SIGTERM, SIGINT, SIGUSR1, 0}) {
        fs::remove(options.checkpoint);
        HostSample const sample;
        options.wall_seconds = signal == 0 ? 0.05 : 1000;
        auto const step = [&] {
            st::assign(sample.dt, value(sample.dt) + 1);
            if (value(sample.dt) == 2)
                std::raise(signal);
        };
        auto* const before = std::signal(SIGTERM, SIG_IGN);
        auto const result = io::run_loop(sample.state(), step, options);
        CHECK(std::signal(SIGTERM, before) == SIG_IGN);
        CHECK(result.ending == (signal == 0 ? io::Ending::wall_time : io::Ending::signal));
        CHECK((signal == 0 || result.steps_done == 2));
        HostSample const restarted;
        io::load(options.checkpoint, restarted.state());
        CHECK(value(restarted.dt) == static_cast<double>(result.steps_done));
    }
}

TEST_CASE("a few quick steps do not commit a loop to many slow ones") {
    int calls = 0;
    auto const step = [&] { std::this_thread::sleep_for(std::chrono::milliseconds(++calls > 4 ? 20 : 0)); };
    io::run_loop(HostSample().T, step, {.steps = 500, .wall_seconds = 0.05, .progress = false});
    CHECK(calls < 30);
}

TEST_CASE("a loop that meets a NaN says where, and keeps its last sound checkpoint") {
    Scratch const folder;
    HostSample const sample;
    io::LoopOptions options{.steps = 50, .checkpoint = folder / "run.h5", .checkpoint_steps = 10, .progress = false};
    auto const step = [&] {
        st::assign(sample.dt, value(sample.dt) + 1);
        if (value(sample.dt) == 25)
            st::assign(within(sample.flux, {{3, 2, 1}, {4, 3, 2}}), NAN);
    };
    CHECK_ERROR(io::run_loop(sample.state(), step, options), "a/b", "NaN at {3, 2, 1}", "has step 20");
    CHECK_ERROR(io::run_loop(sample.state(), step, options), "before the run's first step");
    io::load(options.checkpoint, sample.state());
    CHECK(value(sample.dt) == 20);
    options.stop_on_nan = false;
    auto const warning = warnings_of([&] { CHECK(io::run_loop(sample.state(), step, options).steps_done == 50); });
    check_message(warning, {"NaN", "run.h5.old-1"});
}

TEST_CASE("a loop saves by the clock, but only once the output before has been written") {
    Scratch const folder;
    HostSample const sample;
    io::LoopOptions options{.steps = 3, .output_steps = 1, .checkpoint = folder / "none/run.h5", .progress = false};
    int calls = 0;
    CHECK_ERROR(io::run_loop(sample.state(), [&] { ++calls; }, options), "none/run.h5");
    CHECK(calls == 0);

    options.checkpoint = folder / "run.h5";
    options.checkpoint_seconds = 1e-9;
    auto const output = [](Index done, io::Background& background) {
        background.submit([done] {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
            if (done == 2)
                throw suri::Error("the picture is lost");
        });
    };
    CHECK_ERROR(io::run_loop(
                    sample.state(), [&] { st::assign(sample.dt, ++calls); }, options, output),
                "picture", "step 2 is saved in");
    io::load(options.checkpoint + ".rescue", sample.state());
    CHECK(value(sample.dt) == 2);
    io::load(options.checkpoint, sample.state());
    CHECK(value(sample.dt) == 1);
}

TEST_CASE("progress is a bar at a terminal, and plain lines in a log") {
    auto const go = [] { io::run_loop(HostSample().T, [] {}, {.steps = 40, .bytes_per_step = 1e6}); };
    auto const log = in_child_process(go).output;
    check_message(log, {"step 40 of 40, T_eff ", "GB/s\n"});
    CHECK(log.find_first_of("\r\033") == std::string::npos);

    int screen = 0;
    int terminal = 0;
    REQUIRE(openpty(&screen, &terminal, nullptr, nullptr, nullptr) == 0);
    in_child_process([&] {
        dup2(terminal, STDERR_FILENO);
        go();
    });
    close(terminal);
    std::string shown;
    for (char c = 0; read(screen, &c, 1) == 1;)
        shown += c;
    close(screen);
    check_message(shown,
                  {"\r[....................] step 1 of 40, T_eff ", ", ETA 0:00:", "\r[####################] step 40"});
}

} // namespace test
