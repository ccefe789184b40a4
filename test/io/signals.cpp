#include "support.hpp"

#include <csignal>
#include <thread>

#include <sys/syscall.h>

namespace test {
namespace {

constexpr Index endless = Index{1} << 40;

/// If it is set, `fsync` calls it with the file's name.
std::function<void(std::string const&)> at_sync;

} // namespace
} // namespace test

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int fsync(int file) {
    if (test::at_sync)
        test::at_sync(std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file)).filename());
    return static_cast<int>(syscall(SYS_fsync, file));
}

namespace test {

TEST_CASE("a signal during the last output or the last checkpoint is reported, and only once") {
    Scratch const folder;
    Line const line;
    auto const output = [](Index done, io::Background&) { std::raise(done == 3 ? SIGTERM : 0); };
    CHECK(quiet_loop(line.u, line.step(), {.steps = 3}, output).ending == io::Ending::signal);
    at_sync = [](std::string const&) { std::raise(SIGUSR1); };
    auto const result = quiet_loop(line.u, line.step(), {.steps = 6, .checkpoint = folder / "run.h5"});
    at_sync = {};
    CHECK(result.ending == io::Ending::signal);
    CHECK(Line::value_in(folder / "run.h5") == 6);
    CHECK(quiet_loop(line.u, line.step(), {.steps = 9}).ending == io::Ending::finished);
}

TEST_CASE("a signal that a failing loop cannot report stops the next") {
    Line const line;
    auto const step = [] {
        std::raise(SIGTERM);
        throw suri::Error("it failed");
    };
    check_message(warnings_of([&] { CHECK_ERROR(quiet_loop(line.u, step, {.steps = 1}), "it failed"); }),
                  {"stop the next loop"});
    CHECK(quiet_loop(line.u, line.step(), {.steps = 9}).ending == io::Ending::signal);
    CHECK(st::max(line.u) == 0);
}

TEST_CASE("SIGHUP stops a loop, unless the process ignores it") {
    for (bool const ignored : {false, true}) {
        auto* const before = std::signal(SIGHUP, ignored ? SIG_IGN : SIG_DFL);
        CHECK(quiet_loop(Line().u, [] { std::raise(SIGHUP); }, {.steps = 9}).steps_done == (ignored ? 9 : 1));
        std::signal(SIGHUP, before);
    }
}

TEST_CASE("a signal stops the loops of two threads, whose handlers then go") {
    auto* const before = std::signal(SIGTERM, SIG_IGN);
    std::atomic<bool> has_begun = false;
    std::atomic<bool> may_go_on = false;
    io::Ending endings[2] = {};
    std::thread other;
    auto const wait_in_step = [&] {
        has_begun = true;
        has_begun.notify_all();
        may_go_on.wait(false);
    };
    auto const start_and_signal = [&] {
        other = std::thread([&] { endings[1] = quiet_loop(Line().u, wait_in_step, {.steps = 3}).ending; });
        has_begun.wait(false);
        std::raise(SIGTERM);
    };
    endings[0] = quiet_loop(Line().u, start_and_signal, {.steps = endless}).ending;
    may_go_on = true;
    may_go_on.notify_all();
    other.join();
    CHECK(endings[0] == io::Ending::signal);
    CHECK(endings[1] == io::Ending::signal);
    CHECK(std::signal(SIGTERM, before) == SIG_IGN);
}

TEST_CASE("a signal within a nested loop stops the outer one, which saves only whole steps") {
    Scratch const folder;
    Line const line;
    io::LoopOptions inner_options{.steps = 5};
    io::LoopOptions options{.steps = 9, .checkpoint = folder / "run.h5", .checkpoint_steps = 1};
    auto const inner_step = [&] {
        run(line.step());
        std::raise(st::max(line.u) == 7 ? SIGTERM : 0);
    };
    auto const go = [&] {
        return quiet_loop(line.u, [&] { quiet_loop(line.u, inner_step, inner_options); }, options).ending;
    };
    SECTION("the inner one has nothing to save, and finishes the step") {
        CHECK(go() == io::Ending::signal);
        CHECK(Line::value_in(options.checkpoint) == 10);
    }
    SECTION("it saves and stops") {
        inner_options.checkpoint = folder / "inner.h5";
        check_message(warnings_of([&] { CHECK(go() == io::Ending::signal); }), {"within step 2"});
        CHECK(Line::value_in(options.checkpoint) == 5);
        CHECK(Line::value_in(inner_options.checkpoint) == 7);
    }
    SECTION("neither saves") {
        options.checkpoint = "";
        CHECK(go() == io::Ending::signal);
        CHECK(st::max(line.u) == 7);
    }
}

TEST_CASE("a series reaches the disk before the checkpoint that follows it") {
    Scratch const folder;
    Line const line;
    std::string order;
    at_sync = [&](std::string const& name) {
        order += name == "run.csv" ? "s" : name.starts_with("run.h5") ? "c" : "";
    };
    quiet_loop(line.u, line.step(),
               {.steps = 4, .output_steps = 1, .checkpoint = folder / "run.h5", .checkpoint_steps = 2},
               [&](Index done, io::Background& background) {
                   background.submit([&, done] { io::Series(folder / "run.csv", {}).add(done, 0, {}); });
               });
    at_sync = {};
    order.erase(std::unique(order.begin(), order.end()), order.end());
    CHECK(order == "scsc");
}

} // namespace test
