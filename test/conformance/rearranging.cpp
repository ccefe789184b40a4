// These algorithms are compared with the standard library's, on seeded random arrays.
#include <support/accelerators.hpp>

#include <suri/algorithm.hpp>

#include <algorithm>
#include <numeric>
#include <random>

namespace test {

using suri::Vec;
using Numbers = std::vector<Index>;

inline Numbers random_numbers(Index count, Index below) {
    std::mt19937 random(static_cast<unsigned>(count + below));
    return tabulate(count, [&](Index) { return static_cast<Index>(random()) % below; });
}

template <class Acc>
Numbers download_head(suri::Queue<Acc> const& queue, suri::Buffer<Index, 1, Acc> const& buffer, Index count) {
    return download(queue, subview(buffer, {0, count}));
}

struct Below {
    SURI_FN bool operator()(Index value) const { return value < limit; }

    Index limit;
};

struct SameTen {
    SURI_FN bool operator()(Index a, Index b) const { return a / 10 == b / 10; }
};

TEMPLATE_LIST_TEST_CASE("selections keep the order of their elements", "", Accelerators) {
    for (auto const& device : devices<TestType>()) {
        auto const queue = suri::make_queue(device, suri::QueueKind::asynchronous);
        for (Index const size : {0, 1, 257, TestType::shape == suri::Shape::gpu ? 4099 : 70'001}) {
            auto const given = random_numbers(size, 30);
            for (Below const test : {Below{0}, Below{11}, Below{30}}) {
                CAPTURE(size, test.limit);
                Numbers chosen;
                Numbers others;
                std::partition_copy(given.begin(), given.end(), std::back_inserter(chosen), std::back_inserter(others),
                                    test);
                auto const in = uploaded(queue, given);
                auto const out = suri::alloc<Index>(queue, size);
                CHECK((download_head(queue, out, suri::copy_if(queue, out, in, test)) == chosen));
                CHECK((download_head(queue, in, suri::copy_if(queue, in, in, test)) == chosen));
                suri::copy(queue, in, given);
                CHECK(suri::partition(queue, in, test) == std::ssize(chosen));
                chosen.insert(chosen.end(), others.begin(), others.end());
                CHECK((download(queue, in) == chosen));
            }
            Numbers firsts;
            std::unique_copy(given.begin(), given.end(), std::back_inserter(firsts), SameTen{});
            auto const in = uploaded(queue, given);
            CHECK((download_head(queue, in, suri::unique(queue, in, SameTen{})) == firsts));
        }
        auto const too_short = filled(queue, Vec{2}, Index{-1});
        CHECK_ERROR(suri::copy_if(queue, too_short, filled(queue, Vec{3}, Index{0}), Below{1}), "copy_if", "3 elements",
                    "room for 2");
        CHECK(download(queue, too_short) == Numbers{-1, -1});
    }
}

TEMPLATE_LIST_TEST_CASE("iota counts, and searches find both ends of a run", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const values = suri::alloc<Index>(queue, 21, 2);
    suri::iota(queue, values, 40, -1);
    CHECK(download(queue, values) == tabulate(42, [](Index i) { return 40 - i; }));
    for (Index const size : {0, 1, 2, 100}) {
        auto sorted = random_numbers(size, 40);
        std::ranges::sort(sorted);
        auto const out = suri::alloc<Index>(queue, 21, 2);
        suri::lower_bound(queue, out, uploaded(queue, sorted), values);
        CHECK(download(queue, out) ==
              tabulate(42, [&](Index i) { return Index{std::ranges::lower_bound(sorted, 40 - i) - sorted.begin()}; }));
        suri::upper_bound(queue, out, uploaded(queue, sorted), values);
        CHECK(download(queue, out) ==
              tabulate(42, [&](Index i) { return Index{std::ranges::upper_bound(sorted, 40 - i) - sorted.begin()}; }));
    }
}

/// The low half of a number is a shift and the high half a scale, modulo 2^16. Composing such maps is not commutative.
struct Compose {
    SURI_FN Index operator()(Index a, Index b) const {
        return (a >> 16) * (b >> 16) % 65536 << 16 | ((b >> 16) * (a % 65536) + b) % 65536;
    }
};

inline Numbers random_offsets(Index segments, Index size) {
    auto offsets = random_numbers(segments + 1, size + 1);
    std::ranges::sort(offsets);
    return offsets;
}

TEMPLATE_LIST_TEST_CASE("segments and runs of keys of any length are reduced in order", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>(suri::QueueKind::asynchronous);
    for (auto const& counts : {Vec{0, 0}, Vec{3, 0}, Vec{200, 300}, Vec{9, 2000}, Vec{2, 9000}}) {
        auto const offsets = random_offsets(counts[0], counts[1]);
        auto maps = random_numbers(counts[1], 1 << 30);
        Numbers keys(maps.size(), -1);
        for (Index& map : maps)
            map |= 1 << 16;
        constexpr Index init = (3 << 16) + 5;
        auto const expected = tabulate(counts[0], [&](Index s) {
            auto const* const ends = offsets.data() + s;
            std::fill(keys.begin() + ends[0], keys.begin() + ends[1], s);
            return std::accumulate(maps.begin() + ends[0], maps.begin() + ends[1], init, Compose{});
        });
        auto const values = uploaded(queue, maps);
        auto const out = suri::alloc<Index>(queue, counts[0]);
        suri::segmented_reduce(queue, out, values, uploaded(queue, offsets), init, Compose{});
        CHECK(download(queue, out) == expected);

        Numbers firsts;
        Numbers totals;
        for (std::size_t i = 0; i < keys.size(); ++i) {
            if (i > 0 && keys[i] == keys[i - 1]) {
                totals.back() = Compose{}(totals.back(), maps[i]);
            } else {
                firsts.push_back(keys[i]);
                totals.push_back(maps[i]);
            }
        }
        auto const on_device = uploaded(queue, keys);
        Index const runs = suri::reduce_by_key(queue, on_device, values, on_device, values, Compose{});
        CHECK(download_head(queue, on_device, runs) == firsts);
        CHECK(download_head(queue, values, runs) == totals);
    }
    auto const three = filled(queue, Vec{3}, Index{0});
    CHECK_ERROR(suri::segmented_reduce(queue, three, three, three, 0, Compose{}), "3 offsets", "need 4");
}

template <class Acc>
struct Columns {
    suri::Buffer<Index, 1, Acc> keys, origins;
    int shared_by_all;
};

TEMPLATE_LIST_TEST_CASE("sorts move several arrays of values, as a whole or segment by segment", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>(suri::QueueKind::asynchronous);
    for (auto const& counts : {Vec{0, 0}, Vec{0, 5}, Vec{1, 700}, Vec{150, 500}}) {
        auto const given = random_numbers(counts[1], 50);
        auto const identity = tabulate(counts[1], [](Index i) { return i; });
        auto const check = [&](Numbers const& offsets, auto const& sort) {
            auto order = identity;
            for (std::size_t s = 0; s + 1 < offsets.size(); ++s)
                std::sort(order.begin() + offsets[s], order.begin() + offsets[s + 1], [&](Index a, Index b) {
                    return std::pair(-given.data()[a], a) < std::pair(-given.data()[b], b);
                });
            Columns<TestType> const columns{uploaded(queue, given), uploaded(queue, identity), 0};
            auto const more = uploaded(queue, identity);
            sort(columns, more);
            CHECK((download(queue, columns.keys) ==
                   tabulate(counts[1], [&](Index i) { return given.data()[order.data()[i]]; })));
            CHECK((download(queue, columns.origins) == order));
            CHECK((download(queue, more) == order));
        };
        check({0, counts[1]}, [&](auto const& columns, auto const& more) {
            suri::sort_by_key(queue, columns.keys, columns, more, suri::Greater{});
        });
        auto const offsets = random_offsets(counts[0], counts[1]);
        check(offsets, [&](auto const& columns, auto const& more) {
            suri::segmented_sort(queue, columns.keys, uploaded(queue, offsets), columns.origins, more, suri::Greater{});
        });
    }
}

} // namespace test
