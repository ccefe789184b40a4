#include <support/accelerators.hpp>
#include <support/gate.hpp>

#include <array>
#include <atomic>
#include <optional>

namespace test {

using suri::QueueKind;
using suri::Vec;
using namespace std::chrono_literals;

struct Append {
    SURI_FN void operator()(suri::Accelerator auto const&, auto number, int digit) const {
        number[0] = 10 * number[0] + digit;
    }
};

TEMPLATE_LIST_TEST_CASE("launches, copies and host tasks run in order on both kinds of queue", "",
                        AcceleratorsAndMock) {
    for (auto const kind : {QueueKind::blocking, QueueKind::asynchronous}) {
        auto const queue = suri::make_queue<TestType>(kind);
        auto const device = filled(queue, Vec{1}, 1);
        auto const host = suri::alloc<int, suri::Place::pinned>(queue, 1);
        suri::launch(queue, 1, Append{}, device, 2);
        suri::copy(queue, host, device);
        suri::enqueue(queue, [host, digit = std::make_unique<int>(3)] { *host.data() = 10 * *host.data() + *digit; });
        suri::copy(queue, device, host);
        suri::launch(queue, 1, Append{}, device, 4);
        suri::copy(queue, host, device);
        if (kind == QueueKind::asynchronous)
            suri::wait(queue);
        CHECK(queue.kind() == kind);
        CHECK(suri::is_done(queue));
        CHECK(*host.data() == 1234);
    }
}

TEMPLATE_LIST_TEST_CASE("a queue is not done during its last task", "", AcceleratorsAndMock) {
    for (auto const kind : {QueueKind::blocking, QueueKind::asynchronous}) {
        auto const queue = suri::make_queue<TestType>(kind);
        std::atomic<bool> started = false;
        std::promise<void> polled;
        std::thread submitter([&] {
            suri::enqueue(queue, [&] {
                started = true;
                polled.get_future().wait();
            });
            suri::wait(queue);
        });
        while (!started)
            std::this_thread::yield();
        CHECK_FALSE(suri::is_done(queue));
        polled.set_value();
        submitter.join();
        CHECK(suri::is_done(queue));
    }
}

TEMPLATE_LIST_TEST_CASE("a wait binds to the first record of an event that is recorded again", "",
                        AcceleratorsAndMock) {
    auto const first = asynchronous_queue<TestType>();
    auto const second = asynchronous_queue<TestType>();
    auto const number = filled(first, Vec{1}, 0);
    suri::launch(first, 1, Append{}, number, 1);
    suri::wait(first);

    Gate hold_first(first);
    suri::launch(first, 1, Append{}, number, 2);
    auto event = suri::record(first);
    Gate hold_second(second);
    suri::wait_for(second, event);
    event = suri::record(second);
    suri::launch(second, 1, Append{}, number, 3);

    hold_second.open();
    CHECK_FALSE(suri::is_done(second));
    std::this_thread::sleep_for(5ms);
    CHECK_FALSE(suri::is_done(event));
    hold_first.open();
    suri::wait(event);
    CHECK(suri::is_done(event));
    CHECK(download(second, number) == std::vector{123});
}

TEMPLATE_LIST_TEST_CASE("events time the work between them", "", AcceleratorsAndMock) {
    for (auto const kind : {QueueKind::blocking, QueueKind::asynchronous}) {
        auto const queue = suri::make_queue<TestType>(kind);
        auto const before = std::chrono::steady_clock::now();
        auto const start = suri::record(queue);
        suri::enqueue(queue, [] { std::this_thread::sleep_for(5ms); });
        double const seconds = suri::seconds_between(start, suri::record(queue));
        CHECK(seconds > 0.004);
        CHECK(seconds < std::chrono::duration<double>(std::chrono::steady_clock::now() - before).count() + 0.001);
        CHECK_ERROR(suri::seconds_between(suri::Event(), start), "never recorded");
        suri::wait_for(queue, suri::Event());
    }
}

TEMPLATE_LIST_TEST_CASE("queues of different backends wait for each other", "", AcceleratorsAndMock) {
    auto const queue = asynchronous_queue<TestType>();
    auto const host = asynchronous_queue<suri::AccSerial>();
    auto const number = suri::alloc<int, suri::Place::pinned>(queue, 1);
    *number.data() = 0;
    for (int digit = 1; digit < 7; digit += 2) {
        suri::enqueue(host, [] { std::this_thread::sleep_for(1ms); });
        suri::launch(host, 1, Append{}, number, digit);
        suri::wait_for(queue, suri::record(host));
        suri::launch(queue, 1, Append{}, number, digit + 1);
        suri::wait_for(host, suri::record(queue));
    }
    suri::wait(host);
    CHECK(*number.data() == 123456);
}

TEMPLATE_LIST_TEST_CASE("pending work completes after all its handles are dropped", "", AcceleratorsAndMock) {
    std::array<int, 1> result{};
    auto const out = suri::alloc<int, suri::Place::pinned>(suri::make_queue<TestType>(), 1);
    {
        auto const queue = asynchronous_queue<TestType>();
        std::optional number(filled(suri::make_queue<TestType>(QueueKind::blocking), Vec{1}, 4));
        suri::launch(queue, 1, Append{}, *number, 1); // loads the kernel, which waits for a GPU
        Gate const gate(queue);
        suri::launch(queue, 1, Append{}, *number, 2);
        suri::copy(queue, out, *number);
        suri::enqueue(queue, [&] { result[0] = *out.data(); });
        number.reset();
    }
    CHECK(result[0] == 412);
}

TEMPLATE_LIST_TEST_CASE("a copy from a host task completes, or is a clear error", "", AcceleratorsAndMock) {
    for (auto const kind : {QueueKind::blocking, QueueKind::asynchronous}) {
        auto const queue = suri::make_queue<TestType>(kind);
        auto const from = filled(queue, Vec{1}, 7);
        auto const to = filled(queue, Vec{1}, 0);
        auto const message = error_of([&] {
            suri::enqueue(queue, [=] { suri::copy(queue, to, from); });
            suri::wait(queue);
        });
        if constexpr (requires { suri::native_handle(queue); })
            check_message(message, {"host task", "cannot use a GPU"});
        CHECK(download(queue, to) == std::vector{message == "(no error)" ? 7 : 0});
        CHECK((message == "(no error)") != requires { suri::native_handle(queue); });
    }
}

TEMPLATE_LIST_TEST_CASE("a host task that waits for its own queue gets an error, not a hang", "", AcceleratorsAndMock) {
    auto const queue = asynchronous_queue<TestType>();
    suri::enqueue(queue, [&] { suri::wait(queue); });
    CHECK_ERROR(suri::wait(queue), "host task");
}

TEMPLATE_LIST_TEST_CASE("the first failure of queued work is thrown once, and later work runs", "",
                        AcceleratorsAndMock) {
    auto const queue = asynchronous_queue<TestType>();
    auto const number = filled(queue, Vec{1}, 1);
    suri::enqueue(queue, [] { throw suri::Error("first"); });
    suri::enqueue(queue, [] { throw suri::Error("second"); });
    suri::launch(queue, 1, Append{}, number, 2);
    CHECK_ERROR(suri::wait(queue), "first");
    CHECK(download(queue, number) == std::vector{12});
}

TEMPLATE_LIST_TEST_CASE("an oversized block on an asynchronous queue throws at submission", "", AcceleratorsAndMock) {
    auto const queue = asynchronous_queue<TestType>();
    auto const number = filled(queue, Vec{1}, 1);
    suri::launch(queue, 1, Append{}, number, 2);
    Gate gate(queue);
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<1>{.threads = 2048}, Append{}, number, 3), "2048 threads");
    gate.open();
    CHECK(download(queue, number) == std::vector{12});
}

struct Log final : suri::Profiler {
    Log() { suri::add_profiler(*this); }
    ~Log() { suri::remove_profiler(*this); }

    void begin(suri::Activity const& activity) noexcept override {
        text += std::string("(") + "lcwars"[static_cast<int>(activity.kind)] + " " + std::string(activity.label) + " " +
                std::to_string(activity.bytes);
    }

    void end(suri::Activity const& /*activity*/) noexcept override { text += ")"; }

    std::string text;
};

TEMPLATE_LIST_TEST_CASE("a profiler hears of each activity, by its label", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    std::array<int, 2> const given{1, 2};
    std::optional<suri::Section> earlier("began before the profiler");
    Log log;
    earlier.reset();
    {
        suri::Section const section("step");
        auto const number = suri::alloc<int>(queue, {.label = "number"}, 2);
        CHECK(subview(number, {1, 2}).label() == "number");
        suri::copy(queue, number, given);
        suri::launch(queue, 1, Append{}, number, 2);
        suri::wait(queue);
    }
    CHECK(log.text == "(s step 0(a number 8)(c number 8)(l Append 0)(w  0)(r number 8))");
}

} // namespace test
