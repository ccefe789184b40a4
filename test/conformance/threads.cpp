// Kernels with a thread for each element, as CUDA has them. A CPU runs their threads in an order of its own.
#include <support/accelerators.hpp>

#include <random>

namespace test {

using suri::Vec;
using suri::WorkDiv;

/// Each thread within the sizes adds a code of its indices to its own element. In the marked blocks, the threads before
/// `first_waiting` leave a note in shared memory and return, and the others read such a note after a barrier.
struct OwnElement {
    SURI_FN void operator()(suri::Accelerator auto const& acc, int nx, int ny, int first_waiting, auto marks,
                            auto out) const {
        auto const at = suri::index<suri::Grid, suri::Threads>(acc);
        auto const block = suri::index<suri::Grid, suri::Blocks>(acc);
        int const self = suri::thread_number(acc);
        Index code = 1 + self + 1000 * (block[0] + 100 * (block[1] + 100 * block[2]));
        if (marks[block] != 0) {
            auto& note = suri::shared<Index, struct Note>(acc);
            if (self == 0)
                note = code;
            if (self >= first_waiting) {
                suri::sync_block(acc);
                code += 1'000'000'000 * note;
            }
        }
        if (at[0] < nx && at[1] < ny)
            out[at] += code;
    }
};

TEMPLATE_LIST_TEST_CASE("every thread runs once, whichever blocks use shared memory and barriers", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    std::mt19937 random(19);
    auto const draw = [&](Index below) { return static_cast<Index>(random()) % below; };
    for (int round = 0; round < 60; ++round) {
        WorkDiv<3> const division{{1 + draw(7), 1 + draw(3), 1 + draw(2)}, {1 + draw(9), 1 + draw(4), 1 + draw(2)}};
        auto const all = division.blocks * division.threads;
        auto const nx = static_cast<int>(draw(all[0] + 3));
        auto const ny = static_cast<int>(round % 2 == 0 ? all[1] : draw(all[1] + 3));
        // A GPU needs all threads of a block at its barrier.
        auto const first_waiting =
            static_cast<int>(TestType::shape == suri::Shape::gpu ? 0 : draw(product(division.threads) + 1));
        auto const marks = tabulate(product(division.blocks), [&](Index) { return int{draw(round % 3 * 4 + 1) == 1}; });
        auto const out = filled(queue, all, Index{0});
        suri::launch(queue, division, OwnElement{}, nx, ny, first_waiting, uploaded(queue, division.blocks, marks),
                     out);

        CAPTURE(round);
        CHECK(download(queue, out) == tabulate(product(all), [&](Index number) {
                  auto const at = position_of(number, all);
                  auto const block = at / division.threads;
                  auto const thread = at % division.threads;
                  Index const self = thread[0] + division.threads[0] * (thread[1] + division.threads[1] * thread[2]);
                  Index const first = 1 + 1000 * (block[0] + 100 * (block[1] + 100 * block[2]));
                  bool const waits =
                      marks[static_cast<std::size_t>(block[0] + division.blocks[0] *
                                                                    (block[1] + division.blocks[1] * block[2]))] != 0 &&
                      self >= first_waiting;
                  return at[0] < nx && at[1] < ny ? first + self + (waits ? 1'000'000'000 * first : 0) : 0;
              }));
    }
}

/// Rotates a block's values by one place at each barrier. Every third barrier counts, and a shuffle comes now and then.
struct Carousel {
    SURI_FN void operator()(suri::Accelerator auto const& acc, int rounds, auto out) const {
        auto& slots = suri::shared<int[70], struct Slots>(acc);
        int const self = suri::thread_number(acc);
        int value = self;
        for (int round = 1; round <= rounds; ++round) {
            slots[self] = value;
            suri::sync_block(acc);
            value = slots[(self + 1) % 70];
            if (round % 3 == 0)
                value += suri::sync_block_count(acc, self < round);
            else
                suri::sync_block(acc);
            if (round % 5 == 0)
                value = suri::shuffle_xor(acc, value, 1);
        }
        out[suri::index<suri::Grid, suri::Threads>(acc)] = value;
    }
};

TEMPLATE_LIST_TEST_CASE("plain barriers, counting barriers and shuffles may follow each other", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto expected = tabulate(210, [](Index i) { return static_cast<int>(i % 70); });
    for (int rounds = 1; rounds < 12; ++rounds) {
        expected = tabulate(210, [&](Index i) {
            return expected[static_cast<std::size_t>(((rounds % 5 == 0 ? i ^ 1 : i) + 1) % 70)] +
                   (rounds % 3 == 0 ? rounds : 0);
        });
        auto const out = suri::alloc<int>(queue, 210);
        suri::launch(queue, WorkDiv<1>{.blocks = 3, .threads = 70}, Carousel{}, rounds, out);
        CHECK(download(queue, out) == expected);
    }
}

struct LogicalBox {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        Vec<3> const threads{5, 3, 2};
        auto kept = suri::per_thread<Index, 5, 3, 2>(acc);
        suri::logical_threads(acc, threads, [&](auto t) { kept[t] += t[0] + 10 * t[1] + 100 * t[2]; });
        suri::sync_block(acc);
        suri::logical_threads(acc, threads, [&](auto t) { out[t] += kept[t]; });
        suri::logical_threads(acc, Vec<2>{4, 0}, [&](auto) { out(0, 0, 0) = -1; });
    }
};

TEMPLATE_LIST_TEST_CASE("logical threads on several axes each run once, and keep their values", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    Vec<3> const threads{5, 3, 2};
    for (auto const& division : {suri::make_block_div(queue.device(), Vec<1>(1), threads), WorkDiv<1>{.threads = 33}}) {
        auto const out = filled(queue, threads, Index{1000});
        suri::launch(queue, division, LogicalBox{}, out);
        CHECK(download(queue, out) ==
              tabulate(30, [](Index i) { return 1000 + i % 5 + i / 5 % 3 * 10 + i / 15 * 100; }));
    }
}

} // namespace test
