#include <support/accelerators.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace test {

using suri::Scope;
using suri::Vec;

/// Applies each operation to a slot of its own that holds `start`, and keeps what it returns.
template <Scope S>
struct EachOnce {
    template <class T>
    SURI_FN void operator()(suri::Accelerator auto const& acc, T start, T value, auto out) const {
        int next = 0;
        auto const slot = [&] { return &out(0, next++); };
        T old[12]{};
        old[0] = suri::atomic_add<S>(acc, slot(), value);
        old[1] = suri::atomic_sub<S>(acc, slot(), value);
        old[2] = suri::atomic_min<S>(acc, slot(), value);
        old[3] = suri::atomic_max<S>(acc, slot(), value);
        old[4] = suri::atomic_exchange<S>(acc, slot(), value);
        old[5] = suri::atomic_compare_swap<S>(acc, slot(), start, value);
        old[6] = suri::atomic_compare_swap<S>(acc, slot(), value, 1);
        old[7] = suri::atomic_load<S>(acc, slot());
        if constexpr (suri::Integer<T>) {
            old[8] = suri::atomic_and<S>(acc, slot(), value);
            old[9] = suri::atomic_or<S>(acc, slot(), value);
            old[10] = suri::atomic_xor<S>(acc, slot(), value);
        }
        for (int i = 0; i < next; ++i)
            out(1, i) = old[i];
    }
};

template <class T>
void check_each(std::vector<T> const& found, T a, T b) {
    std::vector<T> expected;
    for (T const left : {T(a + b), T(a - b), std::min(a, b), std::max(a, b), b, b, a, a})
        expected.insert(expected.end(), {left, a});
    if constexpr (suri::Integer<T>)
        expected.insert(expected.end(), {T(a & b), a, T(a | b), a, T(a ^ b), a});
    CHECK(found == expected);
}

template <class Acc, class T>
void check_all_scopes(T a, T b) {
    auto const queue = suri::make_queue<Acc>();
    Vec const extents{2, suri::Integer<T> ? 11 : 8};
    auto const check = [&](auto kernel, T start, T value) {
        auto const out =
            uploaded(queue, extents, tabulate(product(extents), [&](Index i) { return i % 2 == 0 ? start : T{}; }));
        suri::launch(queue, 1, kernel, start, value, out);
        check_each(download(queue, out), start, value);
    };
    check(EachOnce<Scope::block>{}, a, b);
    check(EachOnce<Scope::device>{}, b, a);
    check(EachOnce<Scope::system>{}, a, b);
}

TEMPLATE_LIST_TEST_CASE("each atomic updates as its plain form does, and returns the old value", "", Accelerators) {
    check_all_scopes<TestType>(-12, 10);
    check_all_scopes<TestType>(0xfffffff3U, 22U);
    check_all_scopes<TestType>(-(Index{5} << 40), (Index{3} << 33) + 1);
    check_all_scopes<TestType>(~0ULL - 77, 99ULL);
    check_all_scopes<TestType>(-1.5F, -2.25F);
    check_all_scopes<TestType>(1e100, -0.5);
}

struct Wrap {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto up, auto down) const {
        for (auto i : suri::elements(acc, up.extents())) {
            suri::atomic_increment(acc, &up[i], 5);
            suri::atomic_decrement(acc, &down[i], 5);
        }
    }
};

template <class Acc, class T>
void check_wrapping() {
    auto const queue = suri::make_queue<Acc>();
    auto const up = uploaded(queue, std::vector<T>{0, 3, 5, 7});
    auto const down = uploaded(queue, std::vector<T>{0, 3, 5, 7});
    suri::launch(queue, 4, Wrap{}, up, down);
    CHECK(download(queue, up) == std::vector<T>{1, 4, 0, 0});
    CHECK(download(queue, down) == std::vector<T>{5, 2, 4, 5});
}

TEMPLATE_LIST_TEST_CASE("increment and decrement wrap at their limit", "", Accelerators) {
    check_wrapping<TestType, unsigned>();
    check_wrapping<TestType, Index>();
}

struct Contend {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto tickets, auto counter, auto reals) const {
        auto& in_block = suri::shared<double, struct InBlock>(acc);
        if (suri::thread_number(acc) == 0)
            in_block = 0;
        suri::sync_block(acc);
        for (Index const i : suri::elements(acc, tickets.extents())) {
            tickets[suri::atomic_add(acc, &counter[0], 1)] += 1;
            suri::atomic_add<Scope::system>(acc, &reals[0], 0.5);
            suri::atomic_max(acc, &reals[1], static_cast<double>(i));
            suri::atomic_add<Scope::block>(acc, &in_block, 2);
            suri::atomic_add(acc, &reals[3], 1);
        }
        suri::sync_block(acc);
        if (suri::thread_number(acc) == 0)
            suri::atomic_sub(acc, &reals[2], in_block);
    }
};

TEMPLATE_LIST_TEST_CASE("no update is lost when all threads contend, even for a NaN", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    constexpr int count = 200'000;
    auto const tickets = filled(queue, Vec{count}, 0);
    auto const reals = uploaded(queue, std::vector{0.0, 0.0, 0.0, std::numeric_limits<double>::quiet_NaN()});
    suri::launch(queue, suri::WorkDiv<1>{.blocks = 12, .threads = 40}, Contend{}, tickets, filled(queue, Vec{1}, 0),
                 reals);
    CHECK(std::ranges::count(download(queue, tickets), 1) == count);
    auto const found = download(queue, reals);
    CHECK(found[0] == count / 2.0);
    CHECK(found[1] == count - 1);
    CHECK(found[2] == -2 * count);
    CHECK(std::isnan(found[3]));
}

/// The blocks take turns, from the last to the first, and so do the first threads of the warps in a block. Each waits
/// for its turn with another kind of atomic, and appends its number to a list that only the turn protects.
struct Relay {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto turn, auto list) const {
        using suri::MemoryOrder;
        int const blocks = static_cast<int>(suri::extent<suri::Grid, suri::Blocks>(acc));
        int const own = blocks - 1 - static_cast<int>(suri::index<suri::Grid, suri::Blocks>(acc));
        int& turn_in_block = suri::shared<int, struct Turn>(acc);
        int const self = suri::thread_number(acc);
        if (self == 0) {
            turn_in_block = 0;
            while ((own % 2 == 0 ? suri::atomic_load<Scope::device, MemoryOrder::acquire>(acc, &turn[0])
                                 : suri::atomic_add<Scope::device, MemoryOrder::acq_rel>(acc, &turn[0], 0)) != own) {
            }
        }
        suri::sync_block(acc);
        if (self % 64 == 0) {
            int const place = 2 - self / 64;
            while (suri::atomic_compare_swap<Scope::block, MemoryOrder::acquire>(acc, &turn_in_block, place, -1) !=
                   place) {
            }
            list[1 + list[0]++] = 10 * own + place;
            suri::atomic_store<Scope::block, MemoryOrder::release>(acc, &turn_in_block, place + 1);
        }
        suri::sync_block(acc);
        if (self == 0)
            suri::atomic_store<Scope::device, MemoryOrder::release>(acc, &turn[0], own + 1);
    }
};

TEMPLATE_LIST_TEST_CASE("a thread that polls lets later threads and blocks run, and acquires what they release", "",
                        Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    constexpr Index blocks = 9;
    auto const list = filled(queue, Vec{1 + 3 * blocks}, 0);
    suri::launch(queue, suri::WorkDiv<1>{.blocks = blocks, .threads = 192}, Relay{}, filled(queue, Vec{1}, 0), list);
    CHECK(download(queue, list) == tabulate(1 + 3 * blocks, [](Index i) {
              return static_cast<int>(i == 0 ? 3 * blocks : (i - 1) / 3 * 10 + (i - 1) % 3);
          }));
}

/// Atomics of the default scope go to five shared variables, to dynamic shared memory and to global memory in turn.
struct EverySpace {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto total) const {
        float* const places[] = {&suri::shared<float, struct First>(acc),
                                 &suri::shared<float, struct Second>(acc),
                                 &suri::shared<float, struct Third>(acc),
                                 &suri::shared<float, struct Fourth>(acc),
                                 &suri::shared<float, struct Fifth>(acc),
                                 suri::dynamic_shared<float>(acc).data(),
                                 &total[0]};
        suri::logical_threads(acc, 6, [&](int place) { *places[place] = 0; });
        suri::sync_block(acc);
        for (Index const i : suri::elements(acc, 70'000))
            suri::atomic_add(acc, places[i % 7], 1);
        suri::sync_block(acc);
        suri::logical_threads(acc, 6, [&](int place) { suri::atomic_add(acc, &total[1], *places[place]); });
    }
};

TEMPLATE_LIST_TEST_CASE("one atomic may reach shared and global memory", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const total = filled(queue, Vec{2}, 0.0F);
    suri::launch(queue, suri::make_block_div(queue.device(), 6, 32, sizeof(float)), EverySpace{}, total);
    CHECK(download(queue, total) == std::vector{10'000.0F, 60'000.0F});
}

} // namespace test
