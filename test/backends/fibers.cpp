// Each test plants a bug that a GPU would not report.
#include <support/accelerators.hpp>
#include <support/child.hpp>
#include <support/gate.hpp>

#include <suri/algorithm.hpp>

#include <csignal>
#include <set>

namespace test {
namespace {

using Acc = suri::AccFibers;
using suri::thread_number;
using suri::Vec;
using suri::WorkDiv;

/// Gives a lambda a name, and lets only block 2 run it.
template <class Body>
struct Planted {
    void operator()(suri::Accelerator auto const& acc, auto... args) const {
        if (suri::index<suri::Grid, suri::Blocks>(acc)[0] == 2)
            body(acc, args...);
    }

    Body body;
};

template <class Body>
void plant(int threads, Body body, auto const&... args) {
    suri::launch(suri::make_queue<Acc>(), WorkDiv<1>{.blocks = 4, .threads = threads}, Planted<Body>{body}, args...);
}

constexpr auto in_block_two = "kernel \"Planted\", block {2}";

} // namespace

TEST_CASE("a divergent barrier is reported") {
    auto const skipped = [](auto const& acc) {
        if (thread_number(acc) != 5)
            suri::sync_block(acc);
    };
    CHECK_ERROR(plant(64, skipped), in_block_two, "thread {5}", "divergent barrier", "has returned", "fibers.cpp:");

    constexpr int line = __LINE__;
    auto const in_both_branches = [](auto const& acc) {
        if (thread_number(acc) < 40) // NOLINT(bugprone-branch-clone)
            suri::sync_block(acc);
        else
            suri::sync_block(acc);
    };
    auto const own = "it waits at fibers.cpp:" + std::to_string(line + 5);
    auto const other = "thread {0} waits at fibers.cpp:" + std::to_string(line + 3);
    CHECK_ERROR(plant(64, in_both_branches), in_block_two, "thread {40}", own.c_str(), other.c_str());
}

TEST_CASE("an access outside a view is reported, by whichever way") {
    auto const queue = suri::make_queue<Acc>();
    auto const image = filled(queue, Vec{7, 3}, 0);
    auto const row = filled(queue, Vec{7}, 0);
    CHECK_ERROR(plant(
                    8, [](auto const& acc, auto view) { view[thread_number(acc)] = 1; }, row),
                in_block_two, "thread {7}", "position {7}", "extents {7}");
    CHECK_ERROR(plant(
                    8, [](auto const& acc, auto view) { view(thread_number(acc) - 1, 1) = 1; }, image),
                "thread {0}", "position {-1, 1}", "extents {7, 3}");
    CHECK_ERROR(plant(1, [](auto const&, auto view) { subview(view, {{1, 1}, {3, 2}})(2, 0) = 1; }, image), "{2, 1}");
    CHECK_ERROR(plant(1, [](auto const&, auto view) { subview(view, {{1, 1}, {3, 4}}); }, image), "position {2, 3}");
    auto const by_packs = [](auto const& acc, auto view) {
        suri::elements(acc, 9, suri::Packs<int>{}, [&](auto run) { store(view, run, 1); });
    };
    CHECK_ERROR(plant(4, by_packs, row), "thread {0}", "position {8}");
    CHECK_ERROR(plant(1, [](auto const& acc) { suri::dynamic_shared<int>(acc)[0] = 1; }), "extents {0}");
    CHECK_ERROR(plant(1, [](auto const&, auto view) { view.data()[64] = 1; }, row), in_block_two, "invalid address");
}

TEST_CASE("host code that touches device memory ends the program with a report") {
    auto const ending = in_child_process([] {
        auto const queue = suri::make_queue<Acc>();
        auto const buffer = suri::alloc<double>(queue, {.label = "density"}, 100);
        suri::fill(queue, buffer, 1);
        suri::wait(queue);
        std::printf("read %g\n", buffer.view()[3]);
    });
    CHECK(ending.signal == SIGABRT);
    check_message(ending.output, {"host code touched device memory", "byte 24", "\"density\"", "device 0"});
}

TEST_CASE("a fault elsewhere goes to the program's own handler") {
    auto const ending = in_child_process([] {
        std::signal(SIGSEGV, [](int) { std::raise(SIGUSR1); });
        auto const queue = suri::make_queue<Acc>();
        auto* const released = filled(queue, Vec{1}, 0).data();
        *static_cast<int volatile*>(released) = 1;
    });
    CHECK(ending.signal == SIGUSR1);
}

TEST_CASE("a kernel is not given the host's own memory") {
    std::vector<int> host(4);
    CHECK_ERROR(plant(1, [](auto const&, auto) {}, suri::make_view(host)), "\"Planted\"", "host's own memory");
    CHECK_ERROR(plant(1, [](auto const&, int*) {}, host.data()), "a pointer", "host's own memory");
    auto const buffer = filled(suri::make_queue<Acc>(), Vec{4}, 0);
    CHECK_NOTHROW(plant(1, [](auto const&, int*, int*) {}, buffer.data() + 4, static_cast<int*>(nullptr)));
}

TEST_CASE("a shuffle with a missing lane is reported") {
    auto const returned = [](auto const& acc) {
        if (thread_number(acc) != 35)
            suri::shuffle_down(acc, 1, 1);
    };
    CHECK_ERROR(plant(64, returned), in_block_two, "thread {34}", "reads lane 3", "has returned");
    CHECK_ERROR(plant(20, [](auto const& acc) { suri::shuffle_down(acc, 1, 1); }), "thread {19}", "beyond the end");
    auto const in_both_branches = [](auto const& acc) {
        if (thread_number(acc) < 16)
            suri::warp_reduce(acc, 1);
        else
            suri::warp_reduce(acc, 100);
    };
    CHECK_ERROR(plant(32, in_both_branches), "thread {0}", "fibers.cpp:", "waits for lane 16");
    auto const elsewhere = [](auto const& acc) {
        if (thread_number(acc) != 9)
            suri::shuffle(acc, 1, 0);
        suri::sync_block(acc);
    };
    CHECK_ERROR(plant(32, elsewhere), in_block_two, "thread {0}", "waits for lane 9");
    CHECK_ERROR(plant(2, [](auto const& acc) { suri::shuffle(acc, 1, 0, {.mask = 1}); }), "thread {1}",
                "not in its mask");
    CHECK_ERROR(plant(1, [](auto const& acc) { suri::shuffle(acc, 1, 0, {.width = 3}); }), "width 3");
}

TEST_CASE("a block too large for a GPU is reported") {
    auto const nothing = [](auto const&) {};
    auto const queue = suri::make_queue<Acc>();
    CHECK_ERROR(plant(1025, nothing), "\"Planted\"", "1025 threads", "1024");
    CHECK_ERROR(suri::launch(queue, WorkDiv<3>{.threads = {1, 1, 65}}, nothing), "{1, 1, 65}", "64");
    CHECK_ERROR(suri::launch(suri::make_queue(suri::Device<Acc>(1)), WorkDiv<1>{1 << 23, 512}, nothing),
                "4294967296 threads along one axis");
    auto const two_tiles = [](auto const& acc) {
        suri::shared<char[30000], struct First>(acc);
        suri::shared<char[30000], struct Second>(acc);
    };
    CHECK_ERROR(plant(1, two_tiles), in_block_two, "thread {0}", "60000 bytes", "49152");
    auto const one_tile = [](auto const& acc) { suri::shared<char[30000], struct Only>(acc); };
    CHECK_ERROR(suri::launch(queue, WorkDiv<1>{.shared_bytes = 220 << 10}, one_tile), "30000 bytes beside 225280");
}

TEST_CASE("fresh device memory, and each block's shared memory, is poisoned") {
    auto const queue = suri::make_queue<Acc>();
    auto const out = suri::alloc<int>(queue, 7);
    auto const read_first = [](auto const& acc, auto found) {
        int& fixed = suri::shared<int, struct Fixed>(acc);
        auto const block = suri::index<suri::Grid, suri::Blocks>(acc)[0];
        found[2 * block] = std::exchange(fixed, 5);
        found[2 * block + 1] = std::exchange(suri::dynamic_shared<int>(acc)[0], 5);
    };
    suri::launch(queue, WorkDiv<1>{.blocks = 3, .shared_bytes = 4}, read_first, out);
    CHECK(download(queue, out) == std::vector(7, -1));
}

TEST_CASE("a missing barrier gives another result under another seed, and the same under the same") {
    auto const queue = suri::make_queue<Acc>();
    auto const result = [&](std::uint64_t seed, bool barrier) {
        auto const out = filled(queue, Vec{16}, 0);
        auto const from_left = [barrier](auto const& acc, auto found) {
            auto& slots = suri::shared<int[16], struct Slots>(acc);
            slots[thread_number(acc)] = thread_number(acc);
            if (barrier)
                suri::sync_block(acc);
            found[thread_number(acc)] = slots[suri::max(thread_number(acc) - 1, 0)];
        };
        Acc::set_seed(seed);
        plant(16, from_left, out);
        return download(queue, out);
    };
    CHECK(result(0, false) == result(0, true)); // in ascending order, the bug hides
    CHECK(result(2, true) == result(3, true));
    CHECK(result(2, false) != result(3, false));
    CHECK(result(1, false) == result(1, false));
}

TEST_CASE("the seed also orders blocks") {
    auto const queue = suri::make_queue<Acc>();
    std::set<std::vector<int>> orders;
    for (std::uint64_t const seed : {3U, 2U, 1U}) {
        Acc::set_seed(seed);
        auto const tickets = filled(queue, Vec{31}, 0);
        auto const take = [](auto const& acc, auto out) {
            out[suri::index<suri::Grid, suri::Blocks>(acc)] = out[30]++;
        };
        suri::launch(queue, WorkDiv<1>{.blocks = 30}, take, tickets);
        orders.insert(download(queue, tickets));
    }
    CHECK(orders.size() == 3);
}

TEST_CASE("what a kernel throws is located, and kept as the nested exception") {
    auto const throws = [](auto const& acc) {
        if (thread_number(acc) == 3)
            throw std::out_of_range("of the kernel's own");
    };
    CHECK_ERROR(plant(8, throws), in_block_two, "thread {3}: of the kernel's own");
    try {
        plant(8, throws);
    } catch (suri::Error const& error) {
        CHECK_THROWS_AS(std::rethrow_if_nested(error), std::out_of_range);
    }
}

TEST_CASE("assertions hold despite NDEBUG") {
    CHECK_ERROR(plant(8, [](auto const& acc) { SURI_ASSERT(acc, thread_number(acc) != 6); }), in_block_two,
                "thread {6}");
    CHECK_ERROR(plant(1, [](auto const& acc) { suri::per_thread<int, 2>(acc); }), "block_size(acc) >= Count");
}

TEST_CASE("a kernel prints") {
    auto const ending = in_child_process([] {
        Acc::set_seed(0);
        plant(3, [](auto const& acc) { SURI_PRINTF("%d of %s;", thread_number(acc), "three"); });
    });
    CHECK(ending.output == "0 of three;1 of three;2 of three;");
}

} // namespace test
