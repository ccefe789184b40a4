#include <support/accelerators.hpp>

#include <suri/algorithm.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace test {

using suri::Vec;

/// `x -> scale * x + shift`, modulo 2^32. Composing them is associative, and not commutative.
struct Affine {
    unsigned scale = 1;
    unsigned shift = 0;
    bool operator==(Affine const&) const = default;
};

struct Then {
    SURI_FN Affine operator()(Affine a, Affine b) const { return {b.scale * a.scale, b.scale * a.shift + b.shift}; }
};

inline std::vector<Affine> random_maps(Index count) {
    std::mt19937 random(7);
    return tabulate(
        count, [&](Index) { return Affine{static_cast<unsigned>(random()) | 1U, static_cast<unsigned>(random())}; });
}

struct Collectives {
    static constexpr suri::LaunchBounds launch_bounds{.max_threads = 1024};

    SURI_FN void operator()(suri::Accelerator auto const& acc, auto in, auto out) const {
        int const self = suri::thread_number(acc);
        out(0, self) = suri::block_reduce(acc, in[self], Then{});
        out(1, self) = suri::block_inclusive_scan(acc, in[self], Then{});
        out(2, self) = suri::block_exclusive_scan(acc, in[self], {3, 4}, Then{});
        out(3, self) = suri::warp_reduce(acc, in[self], Then{});
        out(4, self) = suri::warp_inclusive_scan(acc, in[self], Then{});
        out(5, self) = suri::warp_exclusive_scan(acc, in[self], {3, 4}, Then{});
    }
};

TEMPLATE_LIST_TEST_CASE("blocks and warps reduce and scan in the order of their threads", "", Accelerators) {
    for (auto const& device : devices<TestType>()) {
        auto const queue = suri::make_queue(device);
        int const warp = properties(device).warp_size;
        for (int const threads : {1, 3, 32, 65, 200, 1024}) {
            CAPTURE(threads);
            auto const in = random_maps(threads);
            auto const out = suri::alloc<Affine>(queue, 6, threads);
            suri::launch(queue, suri::WorkDiv<1>{.threads = threads}, Collectives{}, uploaded(queue, in), out);
            auto const total = [&](int first, int last, Affine init = {}) {
                return std::accumulate(in.begin() + first, in.begin() + std::min(last, threads), init, Then{});
            };
            std::vector<Affine> expected;
            for (int self = 0; self < threads; ++self) {
                int const first = self / warp * warp;
                expected.insert(expected.end(),
                                {total(0, threads), total(0, self + 1), total(0, self, {3, 4}),
                                 total(first, first + warp), total(first, self + 1), total(first, self, {3, 4})});
            }
            CHECK((download(queue, out) == expected));
        }
    }
}

struct Weighted {
    SURI_FN Index operator()(int value, float weight) const { return value * static_cast<Index>(weight); }
};

TEMPLATE_LIST_TEST_CASE("transform and transform_reduce see exactly a sub-view's elements", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    Vec const extents{53, 41, 23};
    suri::Box<3> const box{{2, 1, 3}, {51, 40, 22}};
    auto const values =
        uploaded(queue, extents, tabulate(product(extents), [](Index i) { return static_cast<int>(i); }));
    auto const weights = filled(queue, box.extents(), 3.0F);
    Index expected = 0;
    for (Index i = 0; i < product(extents); ++i)
        expected += box.contains(position_of(i, extents)) ? 3 * i : 0;

    CHECK(suri::transform_reduce(queue, Index{5}, suri::Plus{}, Weighted{}, subview(values, box), weights) ==
          expected + 5);
    auto const result = filled(queue, Vec{1}, Index{-1});
    suri::transform_reduce_into(queue, result, 0, suri::Plus{}, Weighted{}, subview(values, box), weights);
    CHECK(download(queue, result) == std::vector{expected});

    suri::transform(queue, subview(values, box), Weighted{}, subview(values, box), weights);
    CHECK(download(queue, values) == tabulate(product(extents), [&](Index i) {
              return static_cast<int>(box.contains(position_of(i, extents)) ? 3 * i : i);
          }));
    CHECK_ERROR(suri::transform(queue, values, Weighted{}, values, weights), "transform", "{53, 41, 23}",
                "{49, 39, 19}");
    CHECK_ERROR(suri::transform_reduce_into(queue, filled(queue, Vec{2}, Index{0}), 0, suri::Plus{}, Weighted{},
                                            subview(values, box), weights),
                "result has 2 elements");
}

constexpr Index sizes[] = {0, 1, 2, 15, 17, 257, 2049, 8192, 70'001};

TEMPLATE_LIST_TEST_CASE("reduce needs no neutral value, at any size", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    for (Index const size : sizes) {
        CAPTURE(size);
        auto const in = uploaded(queue, tabulate(size, [](Index i) { return -1 - i * 7919 % 70'001; }));
        auto const values = download(queue, in);
        CHECK(suri::reduce(queue, in, 100) == std::accumulate(values.begin(), values.end(), Index{100}));
        CHECK(suri::reduce(queue, in, -99'999, suri::Max{}) == (size == 0 ? -99'999 : std::ranges::max(values)));
    }
}

TEMPLATE_LIST_TEST_CASE("reduce totals in the wider of the elements' type and that of init", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    CHECK(suri::reduce(queue, filled(queue, Vec{1000}, std::uint8_t{1}), Index{0}) == 1000);
    auto const large = filled(queue, Vec{5}, -(1 << 30));
    CHECK(suri::reduce(queue, large, std::size_t{0}) == -5 * (Index{1} << 30));
    CHECK(suri::reduce(queue, large, 0.5F) == 0.5 - 5.0 * (1 << 30));
    CHECK(suri::reduce(queue, filled(queue, Vec{1}, (Index{1} << 53) + 1), 0.0) % 2 == 1);
    auto const floats = filled(queue, Vec{3}, 0.5F);
    CHECK(suri::reduce(queue, floats, 1e9) == 1e9 + 1.5);
    static_assert(std::same_as<decltype(suri::reduce(queue, floats, Index{0})), float>);
    static_assert(std::same_as<decltype(suri::reduce(queue, floats, {})), float>);
}

TEMPLATE_LIST_TEST_CASE("a NaN anywhere makes a minimum or a maximum NaN", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    for (Index const size : {37, 20'000}) {
        for (Index place = 0; place < size; place += 1 + size / 37) {
            auto const in = uploaded(
                queue, tabulate(size, [&](Index i) { return i == place ? std::nan("") : static_cast<double>(i % 7); }));
            CHECK(std::isnan(suri::reduce(queue, in, 3.0, suri::Max{})));
            CHECK(std::isnan(suri::reduce(queue, in, 3.0, suri::Min{})));
        }
    }
}

TEMPLATE_LIST_TEST_CASE("scans keep the order of their elements, also in place", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>(suri::QueueKind::asynchronous);
    for (Index const size : sizes) {
        CAPTURE(size);
        auto const maps = random_maps(size);
        auto const in = uploaded(queue, maps);
        auto const out = suri::alloc<Affine>(queue, size);
        auto expected = maps;
        suri::inclusive_scan(queue, out, in, Then{});
        std::partial_sum(maps.begin(), maps.end(), expected.begin(), Then{});
        CHECK((download(queue, out) == expected));
        suri::exclusive_scan(queue, in, in, {3, 4}, Then{});
        std::exclusive_scan(maps.begin(), maps.end(), expected.begin(), Affine{3, 4}, Then{});
        CHECK((download(queue, in) == expected));
    }
}

struct ByLastDigits {
    SURI_FN bool operator()(int a, int b) const { return a % 100 < b % 100; }
};

template <class Acc, class Before>
void check_sorts(suri::Queue<Acc> const& queue, std::vector<int> const& given, Before before) {
    auto order = tabulate(std::ssize(given), [](Index i) { return static_cast<std::size_t>(i); });
    auto const values = uploaded(queue, order);
    auto const keys = uploaded(queue, given);
    auto const keys_alone = uploaded(queue, given);
    suri::sort_by_key(queue, keys, values, before);
    suri::sort(queue, keys_alone, before);

    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return before(given[a], given[b]); });
    auto sorted = given;
    std::stable_sort(sorted.begin(), sorted.end(), before);
    CHECK((download(queue, values) == order));
    CHECK((download(queue, keys) == sorted));
    CHECK((download(queue, keys_alone) == sorted));
}

TEMPLATE_LIST_TEST_CASE("sorts are stable, by any order", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>(suri::QueueKind::asynchronous);
    std::mt19937 random(3);
    for (Index const size : {0, 1, 2, 3, 9, 257, 8192, 8193, 25'001}) {
        CAPTURE(size);
        auto const keys = tabulate(size, [&](Index) { return static_cast<int>(random() % 5000) - 2500; });
        check_sorts(queue, keys, ByLastDigits{});
        check_sorts(queue, keys, suri::Greater{});
    }
    check_sorts(queue, tabulate(9000, [](Index i) { return static_cast<int>(i); }), suri::Greater{});
    check_sorts(queue, tabulate(9000, [](Index i) { return static_cast<int>(-i); }), suri::Greater{});

    double const nan = std::numeric_limits<double>::quiet_NaN();
    auto const reals =
        uploaded(queue, tabulate(1000, [&](Index i) { return i % 10 == 3 ? nan : 500.5 - static_cast<double>(i); }));
    suri::sort(queue, reals);
    auto const sorted = download(queue, reals);
    CHECK(std::all_of(sorted.begin() + 900, sorted.end(), [](double x) { return suri::isnan(x); }));
    CHECK(std::adjacent_find(sorted.begin(), sorted.begin() + 900, [](double a, double b) { return !(a < b); }) ==
          sorted.begin() + 900);
    CHECK_ERROR(suri::sort_by_key(queue, filled(queue, Vec{3}, 0), suri::alloc<std::size_t>(queue, 4), suri::Greater{}),
                "sort_by_key", "{3}", "{4}");
}

} // namespace test
