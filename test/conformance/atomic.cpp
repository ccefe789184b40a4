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

template <Scope S, class Acc, class T>
void check_each(suri::Queue<Acc> const& queue, T a, T b) {
    std::vector<T> expected{T(a + b), T(a - b), std::min(a, b), std::max(a, b), b, b, a, a};
    if constexpr (suri::Integer<T>)
        expected.insert(expected.end(), {T(a & b), T(a | b), T(a ^ b)});
    auto const count = static_cast<Index>(expected.size());
    auto const out = filled(queue, Vec{2, count}, a);
    suri::fill(queue, subview(out, {{1, 0}, {2, count}}), 0);
    suri::launch(queue, 1, EachOnce<S>{}, a, b, out);
    CHECK(download(queue, subview(out, {{0, 0}, {1, count}})) == expected);
    CHECK(download(queue, subview(out, {{1, 0}, {2, count}})) == std::vector(expected.size(), a));
}

template <class Acc, class T>
void check_all_scopes(T a, T b) {
    auto const queue = suri::make_queue<Acc>();
    check_each<Scope::block>(queue, a, b);
    check_each<Scope::device>(queue, b, a);
    check_each<Scope::system>(queue, a, b);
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

} // namespace test
