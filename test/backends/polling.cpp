// Threads that wait for each other with atomics, on every CPU backend. The test's environment makes deadlocks show
// soon.
#include <support/accelerators.hpp>
#include <support/gate.hpp>

#include <algorithm>
#include <chrono>

namespace test::polling {
namespace {

using suri::Vec;
using suri::WorkDiv;

/// Every block waits until all have arrived, and then reads what its shared memory held before.
struct MeetAll {
    void operator()(suri::Accelerator auto const& acc, bool counts_polls, auto arrived, auto out) const {
        auto const block = static_cast<int>(suri::index<suri::Grid, suri::Blocks>(acc));
        int& own = suri::shared<int, struct Own>(acc);
        if (suri::thread_number(acc) == 0) {
            own = block;
            suri::atomic_add(acc, &arrived[0], 1);
            for (int volatile polls = 0; suri::atomic_load(acc, &arrived[0]) < out.size();)
                polls = polls + (counts_polls ? 1 : 0);
        }
        suri::sync_block(acc);
        if (suri::thread_number(acc) == suri::block_size(acc) - 1)
            out[block] = own;
    }
};

struct Forgotten {
    void operator()(suri::Accelerator auto const& acc, int failing, auto flag) const {
        auto const self = static_cast<int>(suri::index<suri::Grid, suri::Threads>(acc));
        SURI_REQUIRE(acc, self != failing);
        if (self == 9)
            while (suri::atomic_exchange(acc, &flag[0], 1) == 1) {
            }
    }
};

struct CountsForEver {
    void operator()(suri::Accelerator auto const& acc, auto flag) const {
        for (Index volatile polls = 0; suri::atomic_load(acc, &flag[0]) == 0;)
            polls = polls + 1;
    }
};

/// One thread works for longer than a deadlock takes to show, and polls all the while. The other waits for it.
struct Slow {
    void operator()(suri::Accelerator auto const& acc, auto flags) const {
        if (suri::index<suri::Grid, suri::Threads>(acc)[0] == 0) {
            while (suri::atomic_load(acc, &flags[0]) == 0) {
            }
            flags[2] = 1;
            return;
        }
        auto const end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1300);
        for (Index volatile work = 0; suri::atomic_load(acc, &flags[1]) == 0 && std::chrono::steady_clock::now() < end;)
            work = work + 1;
        suri::atomic_store(acc, &flags[0], 1);
    }
};

/// Block 0 waits at a semaphore, with atomics that change memory.
struct Semaphore {
    void operator()(suri::Accelerator auto const& acc, auto count) const {
        if (suri::index<suri::Grid, suri::Blocks>(acc)[0] > 0)
            suri::atomic_add(acc, &count[0], 1);
        else
            while (suri::atomic_sub(acc, &count[0], 1) <= 0)
                suri::atomic_add(acc, &count[0], 1);
    }
};

/// The thread polls a flag while it works, and keeps all its progress in memory.
struct WorkInMemory {
    void operator()(suri::Accelerator auto const& acc, auto values) const {
        while (suri::atomic_load(acc, &values[0]) == 0 && ++values[1] < 13'000)
            std::this_thread::sleep_for(std::chrono::microseconds(30));
    }
};

} // namespace

TEMPLATE_LIST_TEST_CASE("a thread may wait at a semaphore, also in a smaller team than usual", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const count = filled(queue, Vec{1}, -1);
#ifdef _OPENMP
#pragma omp parallel num_threads(2) default(none) shared(queue, count)
#pragma omp single
#endif
    suri::launch(queue, WorkDiv<1>{.blocks = 3}, Semaphore{}, count);
    CHECK(download(queue, count) == std::vector{0});
}

TEST_CASE("a thread whose registers repeat may still be at work") {
    auto const queue = suri::make_queue<suri::AccFibers>();
    auto const values = filled(queue, Vec{2}, 0);
    suri::launch(queue, 1, WorkInMemory{}, values);
    CHECK(download(queue, values) == std::vector{0, 13'000});
}

TEMPLATE_LIST_TEST_CASE("blocks that wait for each other all run, and keep their shared memory", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    for (auto const& [blocks, threads, counts_polls] :
         {std::tuple{40, 1, false}, std::tuple{13, 33, false}, std::tuple{5, 2, true}}) {
        auto const out = filled(queue, Vec{blocks}, -1);
        suri::launch(queue, WorkDiv<1>{.blocks = blocks, .threads = threads}, MeetAll{}, counts_polls,
                     filled(queue, Vec{1}, 0), out);
        CHECK(download(queue, out) == tabulate(blocks, [](Index i) { return static_cast<int>(i); }));
    }
}

TEMPLATE_LIST_TEST_CASE("a deadlock is reported, unless a failure has caused it", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const flag = filled(queue, Vec{1}, 1);
    WorkDiv<1> const division{.blocks = 5, .threads = 4};
    CHECK_ERROR(suri::launch(queue, division, Forgotten{}, -1, flag),
                "kernel \"Forgotten\", block {2}, thread {1}: ", "deadlock: it waits", "polling.cpp:");
    if (std::same_as<TestType, suri::AccSerial>)
        CHECK_ERROR(suri::launch(queue, division, Forgotten{}, 19, flag), "self != failing");
    suri::fill(queue, flag, 0);
    CHECK_NOTHROW(suri::launch(queue, division, Forgotten{}, -1, flag));
}

TEST_CASE("the checker gives up on a thread that counts its polls for ever") {
    auto const queue = suri::make_queue<suri::AccFibers>();
    CHECK_ERROR(suri::launch(queue, 1, CountsForEver{}, filled(queue, Vec{1}, 0)), "probable deadlock", "polling.cpp:");
}

TEST_CASE("a long wait for a thread that works is no deadlock") {
    auto const queue = suri::make_queue<suri::AccDefault>();
    auto const flags = filled(queue, Vec{3}, 0);
    suri::launch(queue, WorkDiv<1>{.blocks = 2}, Slow{}, flags);
    CHECK(download(queue, flags) == std::vector{1, 0, 1});
}

TEST_CASE("a kernel may wait for a kernel of another queue") {
    auto const first = asynchronous_queue<suri::AccFibers>();
    auto const second = asynchronous_queue<suri::AccFibers>();
    auto const flag = uploaded(first, std::vector{1});
    suri::launch(first, WorkDiv<1>{.threads = 10}, Forgotten{}, -1, flag);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    suri::launch(second, 1, [](auto const& acc, auto to) { suri::atomic_store(acc, &to[0], 0); }, flag);
    CHECK_NOTHROW(suri::wait(first));
}

} // namespace test::polling
