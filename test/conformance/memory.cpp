#include <support/accelerators.hpp>

#include <algorithm>
#include <array>
#include <span>

namespace test {

using suri::Box;
using suri::Vec;

/// A buffer whose elements are their own numbers.
template <class Acc, int N>
auto numbered(suri::Queue<Acc> const& queue, Vec<N> const& extents) {
    return uploaded(queue, extents, tabulate(product(extents), [](Index i) { return static_cast<int>(i); }));
}

template <class Acc, int N>
void check_box_copy(Vec<N> const& from_extents, Vec<N> const& to_extents, Vec<N> const& size) {
    CAPTURE(N);
    for (auto const& device : devices<Acc>()) {
        auto const queue = suri::make_queue(device);
        auto const from = numbered(queue, from_extents);
        auto const to = filled(queue, to_extents, -1);
        Box<N> const target{Vec<N>::all(1), size + 1};
        Box<N> const source{from_extents - size, from_extents};
        suri::copy(queue, suri::subview(to, target), suri::subview(from, source));

        Index number = 0;
        Index wrong = 0;
        for (int const value : download(queue, to)) {
            auto const at = position_of(number++, to_extents);
            wrong +=
                target.contains(at) ? value < 0 || position_of(value, from_extents) != at - 1 + source.lo : value != -1;
        }
        CHECK(wrong == 0);
    }
}

TEMPLATE_LIST_TEST_CASE("copying a box changes only that box", "", AcceleratorsAndMock) {
    check_box_copy<TestType>(Vec{100'009}, Vec{120'000}, Vec{100'003});
    check_box_copy<TestType>(Vec{411, 130}, Vec{500, 125}, Vec{397, 120});
    check_box_copy<TestType>(Vec{5, 6, 7}, Vec{40, 5, 6}, Vec{2, 3, 4});
    check_box_copy<TestType>(Vec{1, 3, 9}, Vec{2, 4, 8}, Vec{1, 3, 5});
    check_box_copy<TestType>(Vec{35, 4, 5, 6}, Vec{6, 7, 8, 9}, Vec{2, 3, 4, 5});
}

TEMPLATE_LIST_TEST_CASE("filling a sub-view of a sub-view changes only that", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const buffer = filled(queue, Vec{4, 3}, 0);
    suri::fill(queue, suri::subview(suri::subview(buffer, {{1, 1}, {4, 3}}), {{1, 0}, {3, 1}}), 7);
    CHECK(download(queue, buffer) == std::vector{0, 0, 0, 0, 0, 0, 7, 7, 0, 0, 0, 0});
}

TEMPLATE_LIST_TEST_CASE("long rows are aligned, and short ones are not padded", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const buffer = suri::alloc<double>(queue, 1001, 300, 2);
    Index const row = buffer.pitches()[1];
    CHECK(reinterpret_cast<std::uintptr_t>(buffer.data()) % 256 == 0);
    CHECK(row == 1008);
    CHECK(buffer.pitches()[2] == row * 300);
    CHECK(suri::alloc<double>(queue, 3, 100).pitches()[1] == 3);
}

TEMPLATE_LIST_TEST_CASE("containers, views and host buffers are all sides of a copy", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const host = suri::alloc<int>(suri::make_queue<suri::AccSerial>(), 2, 2);
    auto const device = suri::alloc<int>(queue, 2, 2);
    int const given[] = {1, 2, 3, 4};
    std::array<int, 6> pitched{};
    std::array<int, 4> dense{};
    suri::copy(queue, device, given);
    suri::copy(queue, host, device);
    suri::copy(queue, suri::View<int, 2>(pitched.data(), {2, 2}, {1, 3}), device);
    suri::copy(queue, std::span(dense), device);
    suri::wait(queue);
    CHECK(host.view()(0, 1) == 3);
    CHECK(pitched == std::array{1, 2, 0, 3, 4, 0});
    CHECK(dense == std::to_array(given));
}

TEMPLATE_LIST_TEST_CASE("zero extents do nothing", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const check = [&](auto extents) {
        auto const buffer = filled(queue, extents, 1);
        suri::copy(queue, buffer, suri::alloc<int>(queue, extents));
        CHECK((buffer.extents() == extents));
        CHECK(download(queue, buffer).empty());
    };
    check(Vec{0});
    check(Vec{4, 0});
    check(Vec{0, 3, 5});
    check(Vec{Index{1} << 40, Index{1} << 40, 0});
}

TEMPLATE_LIST_TEST_CASE("work on a buffer outlives its handles", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const kept = suri::subview(filled(queue, Vec{1000}, 0), {10, 13});
    suri::copy(queue, kept, filled(queue, Vec{3}, 5));
    CHECK(download(queue, kept) == std::vector{5, 5, 5});

    auto const host = suri::make_queue<suri::AccSerial>();
    suri::copy(queue, kept, filled(host, Vec{3}, 6));
    auto const reused = filled(host, Vec{3}, 7);
    CHECK(download(queue, kept) == std::vector{6, 6, 6});
}

TEMPLATE_LIST_TEST_CASE("a bad allocation names its extents", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    Index const big = Index{1} << 31;
    CHECK_ERROR(suri::alloc<int>(queue, 3, -1), "alloc", "{3, -1}", "negative on axis 1");
    CHECK_ERROR(suri::alloc<int>(queue, std::size_t{0} - 1), "unsigned");
    CHECK_ERROR(suri::alloc<int>(queue, big, big, big), "overflow");
    CHECK_ERROR(suri::alloc<int>(queue, big, big), "{2147483648, 2147483648}", "bytes overflows");
    CHECK_ERROR(suri::alloc<char>(queue, big * 1'000'000), "cannot allocate 2147483648000000 bytes");
    CHECK(download(queue, filled(queue, Vec{1}, 3)) == std::vector{3});
}

TEMPLATE_LIST_TEST_CASE("a bad copy or sub-view changes nothing", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const buffer = numbered(queue, Vec{3, 2});
    std::vector<int> five(5, 9);
    CHECK_ERROR(suri::copy(queue, buffer, filled(queue, Vec{2, 3}, 9)), "destination has extents {3, 2}", "{2, 3}");
    CHECK_ERROR(suri::copy(queue, buffer, five), "source has 5 elements", "{3, 2}");
    CHECK_ERROR(suri::copy(queue, five, buffer), "destination has 5 elements");
    CHECK_ERROR(suri::copy(queue, buffer, suri::View<int, 2>(five.data(), {3, 2}, {2, 6})), "source", "pitches {2, 6}");
    CHECK_ERROR(suri::copy(queue, suri::View<int, 2>(five.data(), {3, 2}, {1, -3}), buffer), "pitches {1, -3}");
    CHECK_ERROR(suri::subview(buffer, {{0, 0}, {4, 1}}), "subview", "{4, 1}", "{3, 2}");
    CHECK_ERROR(suri::subview(buffer, {{-1, 0}, {1, 1}}), "{-1, 0}");
    CHECK_ERROR(suri::subview(buffer, {{2, 0}, {1, 1}}), "lo <= hi");
    CHECK(download(queue, buffer) == std::vector{0, 1, 2, 3, 4, 5});
    CHECK(five == std::vector(5, 9));
}

TEMPLATE_LIST_TEST_CASE("a copy within a buffer is refused exactly when the boxes overlap", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const buffer = numbered(queue, Vec{6, 6, 6});
    Box<3> const middle{{2, 2, 2}, {4, 4, 4}};
    for (Index number = 0; number < 125; ++number) {
        auto const corner = position_of(number, Vec{5, 5, 5});
        Box<3> const other{corner, corner + 2};
        auto const message = error_of([&] { suri::copy(queue, subview(buffer, other), subview(buffer, middle)); });
        bool const refused = message.find("overlaps") != std::string::npos;
        CHECK(refused == (other != middle && !intersection(other, middle).empty()));
    }
}

} // namespace test
