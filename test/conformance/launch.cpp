#include <support/accelerators.hpp>

#include <algorithm>

namespace test {

using suri::Vec;
using suri::WorkDiv;

struct CountByRange {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto visits) const {
        for (auto at : suri::elements(acc, visits.extents()))
            visits[at] += 1;
    }
};

struct CountByCallback {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto visits) const {
        suri::elements(acc, visits.extents(), [&](auto at) { visits[at] += 1; });
    }
};

struct CountByPacks {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto visits) const {
        suri::elements(acc, visits.extents(), suri::Packs<int>{},
                       [&](auto run) { store(visits, run, load(visits, run) + 1); });
    }
};

template <class Kernel>
struct Narrow : Kernel {
    using Index = std::int32_t;
};

/// Each kernel adds 1 to the elements that it visits, which lie inside a margin that none may touch.
template <class Acc, int N>
void check_visits(suri::Queue<Acc> const& queue, Vec<N> const& extents, auto const& work, auto... kernels) {
    auto const parent = filled(queue, extents + 2, 0);
    suri::Box<N> const inner{Vec<N>::all(1), extents + 1};
    (suri::launch(queue, work, kernels, suri::subview(parent, inner)), ...);
    Index number = 0;
    Index wrong = 0;
    for (int const visits : download(queue, parent))
        wrong += visits != (inner.contains(position_of(number++, extents + 2)) ? int{sizeof...(kernels)} : 0);
    CHECK(wrong == 0);
}

template <class Acc, int N>
void check_all_forms(Vec<N> const& extents) {
    CAPTURE(N);
    auto const check = [&](auto const& queue, auto const& work) {
        check_visits(queue, extents, work, CountByRange{}, CountByCallback{}, CountByPacks{});
    };
    for (auto const& device : devices<Acc>())
        check(suri::make_queue(device), extents);
    // Too few elements for the extents, then too many.
    check(suri::make_queue<Acc>(), WorkDiv<N>{.blocks = Vec<N>::all(2), .threads = Vec<N>::all(3)});
    check(suri::make_queue<Acc>(), WorkDiv<N>{Vec<N>::all(5), Vec<N>::all(2), extents});
}

TEMPLATE_LIST_TEST_CASE("every form of elements visits each position once, under any division", "",
                        AcceleratorsAndMock) {
    check_all_forms<TestType>(Vec{5003});
    check_all_forms<TestType>(Vec{301, 7});
    check_all_forms<TestType>(Vec{19, 5, 33});
    check_all_forms<TestType>(Vec{3, 5, 7, 9});
}

TEMPLATE_LIST_TEST_CASE("extents that need more than 65535 blocks along y or z are covered", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    Vec const tall{1, 1, 65536 * 64 + 3};
    auto const division = suri::make_work_div(queue.device(), tall);
    CHECK(division.blocks[2] <= suri::properties(queue.device()).max_blocks[2]);
    CHECK((division.blocks * division.threads * division.elements)[2] >= tall[2]);
    auto const visits = filled(queue, tall, std::int8_t{0});
    suri::launch(queue, tall, CountByRange{}, visits);
    CHECK(std::ranges::count(download(queue, visits), 1) == tall[2]);
}

TEMPLATE_LIST_TEST_CASE("32-bit indices work where they fit, and are refused elsewhere", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    Vec const extents{37, 11};
    check_visits(queue, extents, extents, Narrow<CountByRange>{}, Narrow<CountByPacks>{});

    suri::View<int> const huge(nullptr, (Index{1} << 32) - 1);
    CHECK_ERROR(suri::launch(queue, huge.extents(), Narrow<CountByRange>{}, suri::View<int>()), "\"Narrow\"", "32-bit");
    CHECK_ERROR(suri::launch(queue, 10, Narrow<CountByRange>{}, huge), "{4294967295}", "32-bit");
}

/// All that a thread knows of its place.
template <int N>
struct Whereabouts {
    Vec<N> indices[6];
    Vec<N> extents[6];
};

struct RecordPlace {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto places) const {
        using namespace suri;
        places[index<Grid, Threads>(acc)] = {
            {index<Grid, Blocks>(acc), index<Grid, Threads>(acc), index<Grid, Elements>(acc),
             index<Block, Threads>(acc), index<Block, Elements>(acc), index<Thread, Elements>(acc)},
            {extent<Grid, Blocks>(acc), extent<Grid, Threads>(acc), extent<Grid, Elements>(acc),
             extent<Block, Threads>(acc), extent<Block, Elements>(acc), extent<Thread, Elements>(acc)}};
    }
};

template <class Acc, int N>
void check_places(WorkDiv<N> const& division) {
    auto const queue = suri::make_queue<Acc>();
    auto const b = division.blocks;
    auto const t = division.threads;
    auto const e = division.elements;
    auto const places = filled(queue, b * t, Whereabouts<N>{});
    suri::launch(queue, division, RecordPlace{}, places);
    Index number = 0;
    for (auto const& place : download(queue, places)) {
        auto const at = position_of(number++, b * t);
        auto const in_block = at - at / t * t;
        Whereabouts<N> const expected{{at / t, at, at * e, in_block, in_block * e, {}},
                                      {b, b * t, b * t * e, t, t * e, e}};
        REQUIRE(std::ranges::equal(place.indices, expected.indices));
        REQUIRE(std::ranges::equal(place.extents, expected.extents));
    }
}

TEMPLATE_LIST_TEST_CASE("index and extent describe every level of the hierarchy", "", AcceleratorsAndMock) {
    check_places<TestType>(WorkDiv<1>{.blocks = 3, .threads = 1024, .elements = 5});
    check_places<TestType>(WorkDiv<4>{{2, 3, 4, 5}, {5, 4, 3, 2}, {7, 1, 2, 3}});
}

struct Count {
    SURI_FN void operator()(suri::Accelerator auto const& acc, int count, auto squares) const {
        for (auto i : suri::elements(acc, count))
            squares[i] = i * i;
    }
};

TEMPLATE_LIST_TEST_CASE("a plain count serves as extents", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const squares = filled(queue, Vec{5}, Index{-1});
    suri::launch(queue, 4, Count{}, 4, squares);
    CHECK(download(queue, squares) == std::vector<Index>{0, 1, 4, 9, -1});
}

TEMPLATE_LIST_TEST_CASE("an empty launch does nothing, and a bad one throws at submission", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const visits = filled(queue, Vec{2, 2}, 0);
    auto const launch = [&](auto const& work) { suri::launch(queue, work, CountByRange{}, visits); };
    Index const big = Index{1} << 40;
    launch(Vec{4, 0});
    launch(WorkDiv<2>{.blocks = {0, 3}});
    CHECK_ERROR(launch(Vec{4, -1}), "launch", "{4, -1}", "negative");
    CHECK_ERROR(launch(Vec{big, big}), "launch", "overflow");
    CHECK_ERROR(launch(WorkDiv<2>{.threads = {64, 32}}), "\"CountByRange\"", "2048 threads per block", "1024");
    CHECK_ERROR(launch(WorkDiv<2>{.threads = {0, 1}}), "{0, 1} threads");
    CHECK_ERROR(launch(WorkDiv<2>{.blocks = {-1, 1}}), "{-1, 1} blocks");
    CHECK_ERROR(launch(WorkDiv<2>{.elements = {big, big}}), "overflow");
    CHECK(download(queue, visits) == std::vector{0, 0, 0, 0});
}

TEMPLATE_LIST_TEST_CASE("devices are counted and described", "", AcceleratorsAndMock) {
    int const count = suri::device_count<TestType>();
    REQUIRE(count >= 1);
    auto const properties = suri::properties(suri::Device<TestType>(count - 1));
    CHECK_FALSE(properties.name.empty());
    CHECK(properties.memory_bytes > 0);
    CHECK(properties.processors > 0);
    CHECK_ERROR(suri::Device<TestType>(count), "does not exist");
    CHECK_ERROR(suri::Device<TestType>(-1), "device -1");
}

} // namespace test
