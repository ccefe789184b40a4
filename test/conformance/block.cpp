#include <support/accelerators.hpp>

#include <algorithm>
#include <numeric>

namespace test {

using suri::Vec;
using suri::WorkDiv;

/// Passes each thread's number on around its block, once for each round.
struct Rotate {
    SURI_FN void operator()(suri::Accelerator auto const& acc, int rounds, auto out) const {
        auto& ring = suri::shared<int[1024], struct Ring>(acc);
        int const self = suri::thread_number(acc);
        int const size = suri::block_size(acc);
        auto const block = suri::index<suri::Grid, suri::Blocks>(acc);
        int held = self + 10000 * static_cast<int>(block[0] + 3 * block[2]);
        for (int round = 0; round < rounds; ++round) {
            ring[self] = held;
            suri::sync_block(acc);
            held = ring[(self + 1) % size];
            suri::sync_block(acc);
        }
        out(self, block[0] + 3 * block[2]) = held;
    }
};

TEMPLATE_LIST_TEST_CASE("barriers order shared memory in blocks of any shape up to 1024 threads", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    for (auto const threads : {Vec{1, 1, 1}, Vec{2, 1, 1}, Vec{5, 3, 7}, Vec{1024, 1, 1}, Vec{16, 8, 8}}) {
        Index const size = product(threads);
        auto const out = filled(queue, Vec{size, 6}, -1);
        suri::launch(queue, WorkDiv<3>{{3, 1, 2}, threads}, Rotate{}, 3, out);
        CHECK(download(queue, out) ==
              tabulate(6 * size, [&](Index i) { return static_cast<int>((i + 3) % size + 10000 * (i / size)); }));
    }
}

/// Only odd blocks have barriers, so a CPU's worker goes from a plain loop to fibers and back.
struct Vote {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        int const self = suri::thread_number(acc);
        Index const block = suri::index<suri::Grid, suri::Blocks>(acc);
        int result = -1;
        if (block % 2 == 1) {
            result = 16 * suri::sync_block_count(acc, self % 7 == block);
            result += suri::sync_block_any(acc, self == 69) ? 8 : 0;
            result += suri::sync_block_any(acc, self > 69) ? 4 : 0;
            result += suri::sync_block_all(acc, self < 70) ? 2 : 0;
            result += suri::sync_block_all(acc, self != 33) ? 1 : 0;
        }
        out(self, block) = result;
    }
};

TEMPLATE_LIST_TEST_CASE("a barrier counts votes", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const out = filled(queue, Vec{70, 12}, 0);
    suri::launch(queue, WorkDiv<1>{.blocks = 12, .threads = 70}, Vote{}, out);
    CHECK(download(queue, out) ==
          tabulate(70 * 12, [](Index i) { return i / 70 % 2 == 0 ? -1 : (i / 70 < 7 ? 160 : 0) + 8 + 2; }));
}

struct alignas(256) Aligned {
    char bytes[300];
};

struct Layout {
    SURI_FN static int* in_helper(suri::Accelerator auto const& acc) { return &suri::shared<int, struct Helper>(acc); }

    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        auto const bytes = suri::dynamic_shared<char>(acc);
        void const* const starts[] = {&suri::shared<int, struct First>(acc),
                                      &suri::shared<int, struct Second>(acc),
                                      &suri::shared<char, struct Character>(acc),
                                      &suri::shared<Aligned, struct Array>(acc),
                                      bytes.data(),
                                      in_helper(acc)};
        int moved = 0;
        for (int i = 0; i < 1000; ++i)
            moved += in_helper(acc) != starts[5] ? 1 : 0;
        for (int i = 0; i < 6; ++i)
            out(i, suri::thread_number(acc)) = reinterpret_cast<std::intptr_t>(starts[i]);
        out(6, suri::thread_number(acc)) = moved + bytes.extents()[0];
    }
};

TEMPLATE_LIST_TEST_CASE("shared variables are distinct, aligned, and the same for every call and thread", "",
                        Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const out = filled(queue, Vec{7, 2}, Index{0});
    suri::launch(queue, WorkDiv<1>{.threads = 2, .shared_bytes = 77}, Layout{}, out);
    auto const found = download(queue, out);
    Index const sizes[] = {4, 4, 1, 512, 77, 4};
    for (std::size_t a = 0; a < 6; ++a)
        for (std::size_t b = 0; b < a; ++b)
            CHECK((found[a] + sizes[a] <= found[b] || found[b] + sizes[b] <= found[a]));
    CHECK(found[3] % 256 == 0);
    CHECK(found[4] % suri::dynamic_shared_alignment == 0);
    CHECK(found[6] == 77);
    CHECK(std::equal(found.begin(), found.begin() + 7, found.begin() + 7));
}

struct Reverse {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto rows) const {
        auto const tile = suri::dynamic_shared<int>(acc);
        auto const count = static_cast<int>(tile.extents()[0]);
        Index const row = suri::index<suri::Grid, suri::Blocks>(acc);
        suri::logical_threads(acc, count, [&](int i) { tile[i] = rows(i, row); });
        suri::sync_block(acc);
        suri::logical_threads(acc, count, [&](int i) { rows(i, row) = tile[count - 1 - i]; });
    }
};

TEMPLATE_LIST_TEST_CASE("dynamic shared memory goes past 48 KiB, up to the device's limit", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    constexpr Index count = 15'000;
    auto const rows = uploaded(queue, Vec{count, 3}, tabulate(3 * count, [](Index i) { return static_cast<int>(i); }));
    suri::launch(queue, WorkDiv<1>{.blocks = 3, .threads = 96, .shared_bytes = 4 * count}, Reverse{}, rows);
    CHECK(download(queue, rows) ==
          tabulate(3 * count, [](Index i) { return static_cast<int>(i / count * count + count - 1 - i % count); }));

    Index const limit = properties(queue.device()).max_shared_bytes;
    CHECK_ERROR(suri::launch(queue, WorkDiv<1>{.shared_bytes = limit + 1}, Reverse{}, rows), "\"Reverse\"",
                "dynamic shared memory", "allows");
    CHECK_ERROR(suri::launch(queue, WorkDiv<1>{.shared_bytes = -4}, Reverse{}, rows), "shared_bytes is -4");
}

struct KeepAcrossLoops {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        auto& all = suri::shared<int[100], struct All>(acc);
        auto own = suri::per_thread<int, 100>(acc);
        suri::logical_threads(acc, 100, [&](int thread) {
            own[thread] += thread;
            all[thread] = 1000 * thread;
        });
        suri::sync_block(acc);
        Index const block = suri::index<suri::Grid, suri::Blocks>(acc);
        suri::logical_threads(acc, 100, [&](int thread) { out(thread, block) = own[thread] + all[99 - thread]; });
    }
};

TEMPLATE_LIST_TEST_CASE("logical threads keep their values from one loop to the next", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const division = suri::make_block_div(queue.device(), 4, 100);
    CHECK(division.threads[0] == (TestType::shape == suri::Shape::gpu ? 100 : 1));
    for (auto const& work : {division, WorkDiv<1>{.blocks = 4, .threads = 128}}) {
        auto const out = filled(queue, Vec{100, 4}, 0);
        suri::launch(queue, work, KeepAcrossLoops{}, out);
        CHECK(download(queue, out) ==
              tabulate(400, [](Index i) { return static_cast<int>(i % 100 + 1000 * (99 - i % 100)); }));
    }
}

struct Weights : suri::Constant<int[3], Weights> {};
struct Offset : suri::Constant<int, Offset> {};

struct AddConstants {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        for (auto i : suri::elements(acc, out.extents()))
            out[i] += suri::constant<Weights>(acc)[i] + suri::constant<Offset>(acc);
    }
};

TEMPLATE_LIST_TEST_CASE("constants are set in the queue's order, and for each device", "", Accelerators) {
    std::vector<suri::Queue<TestType>> queues;
    for (auto const& device : devices<TestType>()) {
        queues.push_back(suri::make_queue(device, suri::QueueKind::asynchronous));
        suri::set_constant<Offset>(queues.back(), 1000 * device.index());
        suri::wait(queues.back());
    }
    for (auto const& queue : queues) {
        auto const out = filled(queue, Vec{3}, -2000 * queue.device().index());
        suri::set_constant<Weights>(queue, {1, 2, 3});
        suri::launch(queue, 3, AddConstants{}, out);
        suri::set_constant<Weights>(queue, {10, 20, 30});
        suri::launch(queue, 3, AddConstants{}, out);
        CHECK(download(queue, out) == std::vector{11, 22, 33});
    }
}

/// Each block publishes a number, and the last to do so adds them all up.
struct LastBlockSums {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto parts, auto counter, auto total) const {
        auto const block = static_cast<unsigned>(suri::index<suri::Grid, suri::Blocks>(acc));
        auto const blocks = static_cast<unsigned>(parts.extents());
        suri::atomic_exchange(acc, &parts[block], block);
        suri::fence<suri::Scope::block>(acc);
        suri::fence(acc);
        if (suri::atomic_increment(acc, &counter[0], blocks - 1) == blocks - 1) {
            suri::fence<suri::Scope::system>(acc);
            for (unsigned i = 0; i < blocks; ++i)
                total[0] += suri::atomic_load(acc, &parts[i]);
        }
    }
};

TEMPLATE_LIST_TEST_CASE("a fence publishes a block's result to the last block", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const counter = filled(queue, Vec{1}, 0U);
    auto const total = filled(queue, Vec{1}, 0U);
    suri::launch(queue, WorkDiv<1>{.blocks = 500}, LastBlockSums{}, filled(queue, Vec{500}, 0U), counter, total);
    CHECK(download(queue, total) == std::vector{499U * 500 / 2});
    CHECK(download(queue, counter) == std::vector{0U});
}

struct Bounded {
    static constexpr suri::LaunchBounds launch_bounds{.max_threads = 48, .min_blocks = 2};
    static constexpr auto label = "small blocks";

    SURI_FN void operator()(suri::Accelerator auto const& acc, auto sizes) const {
        SURI_REQUIRE(acc, suri::block_size(acc) <= 48);
        SURI_ASSERT(acc, sizes.extents()[0] == 1000);
        for (auto i : suri::elements(acc, sizes.extents()))
            sizes[i] = suri::block_size(acc);
    }
};

TEMPLATE_LIST_TEST_CASE("launch bounds limit the automatic division, and refuse larger blocks", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const sizes = filled(queue, Vec{1000}, 0);
    suri::launch(queue, 1000, Bounded{}, sizes);
    CHECK(download(queue, sizes) == std::vector(1000, TestType::shape == suri::Shape::gpu ? 32 : 1));
    CHECK(suri::kernel_properties(queue.device(), Bounded{}, sizes).max_threads_per_block == 48);
    CHECK_ERROR(suri::launch(queue, WorkDiv<1>{.threads = 49}, Bounded{}, sizes), "\"small blocks\"", "49 threads",
                "launch bounds", "48");
}

/// Keeps a hundred doubles alive, which takes most of a GPU thread's registers.
struct Heavy {
    SURI_FN static double of(double x, int rounds) {
        double values[100];
        for (int i = 0; i < 100; ++i)
            values[i] = x + i;
        for (int round = 0; round < rounds; ++round)
            for (int i = 0; i < 100; ++i)
                values[i] += values[(i + 37) % 100];
        return values[99];
    }

    SURI_FN void operator()(suri::Accelerator auto const& acc, int rounds, auto out) const {
        for (auto i : suri::elements(acc, out.extents()))
            out[i] = of(static_cast<double>(i), rounds);
    }
};

TEMPLATE_LIST_TEST_CASE("a register-heavy kernel launches with the automatic division", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const out = filled(queue, Vec{3000}, 0.0);
    suri::launch(queue, 3000, Heavy{}, 9, out);
    CHECK(download(queue, out) == tabulate(3000, [](Index i) { return Heavy::of(static_cast<double>(i), 9); }));
}

} // namespace test
