// Failures in kernels, which only a CPU survives, and what else all CPU backends have in common.
#include <support/accelerators.hpp>
#include <support/child.hpp>
#include <support/gate.hpp>

#include <suri/algorithm.hpp>

#include <algorithm>
#include <atomic>
#include <future>
#include <optional>

namespace test {
namespace {

using suri::Vec;
using suri::WorkDiv;

struct Counted {
    explicit Counted(std::atomic<int>* count) : alive(count) { ++*alive; }
    ~Counted() { --*alive; }
    std::atomic<int>* alive;
};

[[gnu::noinline]] int recurse(int depth) { // NOLINT(misc-no-recursion)
    char volatile frame[2000];
    frame[depth % 2000] = 1;
    return depth == 1 << 20 ? 0 : recurse(depth + 1) + frame[depth % 2000];
}

enum class Mishap : std::uint8_t { none, throws, overflows, asserts };

struct Unlucky {
    void operator()(suri::Accelerator auto const& acc, Mishap mishap, int who) const {
        Counted const counted(alive);
        suri::sync_block(acc);
        if (suri::thread_number(acc) == who && suri::index<suri::Grid, suri::Blocks>(acc)[0] == 4) {
            if (mishap == Mishap::throws)
                throw suri::Error("from a kernel");
            if (mishap == Mishap::overflows)
                *alive += recurse(0);
            SURI_REQUIRE(acc, mishap != Mishap::asserts);
        }
        suri::sync_block(acc);
    }

    std::atomic<int>* alive;
};

} // namespace

TEMPLATE_LIST_TEST_CASE("a thread that fails between barriers unwinds its block, and the queue lives on", "",
                        Accelerators) {
    for (auto const kind : {suri::QueueKind::blocking, suri::QueueKind::asynchronous}) {
        auto const queue = suri::make_queue<TestType>(kind);
        std::atomic<int> alive = 0;
        auto const run = [&](Mishap mishap, int who) {
            suri::launch(queue, WorkDiv<1>{.blocks = 6, .threads = 40}, Unlucky{&alive}, mishap, who);
            suri::wait(queue);
        };
        for (int const who : {0, 17, 39})
            CHECK_ERROR(run(Mishap::throws, who), "from a kernel");
        CHECK_ERROR(run(Mishap::asserts, 9), "kernel \"Unlucky\", block {4}, thread {9}", "mishap != Mishap::asserts",
                    "cpu.cpp:");
        CHECK(alive == 0);
        for (int const who : {17, 39})
            CHECK_ERROR(run(Mishap::overflows, who), "kernel \"Unlucky\", block {4}",
                        "overflowed its stack of 256 KiB");
        run(Mishap::none, 0);
        CHECK(alive == 2); // only the threads that overflowed are not unwound
    }
}

TEST_CASE("as on a GPU, a barrier does not wait for threads that have returned") {
    auto const queue = suri::make_queue<suri::AccSerial>();
    std::vector<int> counts(6);
    auto const middle = [](auto const& acc, auto out) {
        if (int const self = suri::thread_number(acc); self >= 2 && self < 5)
            out[self] += suri::sync_block_count(acc, true);
    };
    suri::launch(queue, WorkDiv<1>{.blocks = 2, .threads = 6}, middle, suri::make_view(counts));
    CHECK(counts == std::vector{0, 0, 6, 6, 6, 0});
}

TEST_CASE("a kernel may launch another that has barriers too") {
    int total = 0;
    auto const outer = [&total](auto const& acc) {
        suri::sync_block(acc);
        auto const inner = [&total](auto const& own) { total += suri::sync_block_count(own, true); };
        suri::launch(suri::make_queue<suri::AccSerial>(), WorkDiv<1>{.threads = 3}, inner);
        suri::sync_block(acc);
    };
    suri::launch(suri::make_queue<suri::AccSerial>(), WorkDiv<1>{.threads = 2}, outer);
    CHECK(total == 18);
}

TEST_CASE("an event throws the failure before it, and passes it on to a queue that waits") {
    auto const queue = asynchronous_queue<suri::AccSerial>();
    auto const other = asynchronous_queue<suri::AccSerial>();
    auto const before = suri::record(queue);
    suri::enqueue(queue, [] { throw suri::Error("planted"); });
    auto const after = suri::record(queue);
    suri::wait_for(other, after);
    suri::wait(before);
    CHECK_ERROR(suri::wait(after), "planted");
    CHECK_ERROR(suri::wait(other), "planted");
    CHECK_ERROR(suri::wait(queue), "planted");
}

TEST_CASE("a wait does not wait for what another thread queues later") {
    auto const queue = asynchronous_queue<suri::AccSerial>();
    std::atomic<bool> stop = false;
    std::optional<Gate> held(std::in_place, queue);
    // The queue always has a closed gate at its end.
    auto producer = std::async(std::launch::async, [&] {
        while (!stop)
            held = Gate(queue);
        held.reset();
    });
    suri::wait(queue);
    CHECK_FALSE(suri::is_done(queue));
    stop = true;
    producer.get();
}

TEST_CASE("a dropped buffer is released only when all the queues that used it are done") {
    auto const first = asynchronous_queue<suri::AccFibers>();
    auto const second = asynchronous_queue<suri::AccFibers>();
    Gate hold_first(first);
    Gate hold_second(second);
    std::vector<void const*> addresses;
    for (int i = 0; i < 4; ++i) {
        auto const buffer = filled(first, Vec{10}, 0);
        if (i % 2 == 0)
            suri::fill(second, buffer, 1);
        addresses.push_back(buffer.data());
    }
    auto const alive = [&] { return std::ranges::count_if(addresses, &suri::AccFibers::reaches); };
    CHECK(alive() == 4);
    hold_first.open();
    suri::wait(first);
    CHECK(alive() == 2);
    hold_second.open();
    suri::wait(second);
    CHECK(alive() == 0);
}

TEST_CASE("a task may hold the last handle of its own queue") {
    std::optional queue(asynchronous_queue<suri::AccSerial>());
    std::promise<int> last;
    auto result = last.get_future();
    Gate gate(*queue);
    suri::enqueue(*queue, [held = *queue] {});
    suri::enqueue(*queue, [promise = std::move(last)]() mutable { promise.set_value(7); });
    queue.reset();
    gate.open();
    CHECK(result.get() == 7);
}

TEST_CASE("a backend is chosen by its name") {
    std::vector<std::string_view> names;
    suri::for_each_accelerator([&](auto acc) { names.push_back(acc.name); });
    CHECK(names.size() == boost::mp11::mp_size<suri::Backends>::value);
    for (auto const name : names)
        CHECK(suri::with_accelerator(name, [](auto acc) { return acc.name; }) == name);
    CHECK_ERROR(suri::with_accelerator("abacus", [](auto) {}), "no backend \"abacus\"", "fibers, serial");
    using OnlySerial = boost::mp11::mp_list<suri::AccSerial>;
    CHECK_ERROR(suri::with_accelerator<OnlySerial>("fibers", [](auto) {}), "choose one of serial");
}

TEST_CASE("algorithms take the host's containers, and give the same bits on every backend of a CPU's shape") {
    auto const given = tabulate(100'003, [](Index i) { return 1 / static_cast<float>(i % 977 + 1); });
    std::vector<std::pair<float, std::vector<float>>> results;
    suri::for_each_accelerator([&]<class Acc>(Acc) {
        if constexpr (Acc::shape == suri::Shape::cpu) {
            auto const queue = suri::make_queue<Acc>();
            auto sums = given;
            suri::inclusive_scan(queue, sums, given);
            results.emplace_back(suri::reduce(queue, given), sums);
        }
    });
    double exact = 0;
    for (float const value : given)
        exact += value;
    CHECK(suri::abs(results[0].first / exact - 1) < 1e-5);
    CHECK(suri::abs(results[0].second.back() / exact - 1) < 1e-3);
    CHECK(std::ranges::count(results, results[0]) == std::ssize(results));
}

} // namespace test
