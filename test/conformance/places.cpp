// Pinned, managed, foreign and pooled memory, and that of other devices.
#include <support/accelerators.hpp>
#include <support/gate.hpp>

#include <optional>

namespace test {

using suri::Place;
using suri::Vec;

struct Double {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto values) const {
        suri::elements(acc, values.extents(), [&](auto at) { values[at] *= 2; });
    }
};

template <class Acc, Place P>
void check_both_sides() {
    auto const queue = suri::make_queue<Acc>();
    auto const buffer = suri::alloc<int, P>(queue, 50, 3);
    suri::fill(suri::make_queue<suri::AccSerial>(), buffer, 3);
    buffer.view()(49, 2) = 5;
    suri::launch(queue, buffer.extents(), Double{}, buffer);
    suri::wait(queue);
    CHECK(buffer.view()(0, 1) == 6);
    CHECK(buffer.view()(49, 2) == 10);
}

TEMPLATE_LIST_TEST_CASE("both the host and kernels reach pinned and managed memory", "", AcceleratorsAndMock) {
    check_both_sides<TestType, Place::pinned>();
    check_both_sides<TestType, Place::managed>();
}

template <class Acc, Place P>
void check_zero_extents() {
    auto const queue = suri::make_queue<Acc>();
    auto const check = [&](auto extents) {
        for (bool const pooled : {false, true}) {
            auto const buffer = suri::alloc<int, P>(queue, {.pooled = pooled}, extents);
            suri::fill(queue, buffer, 1);
            suri::copy(queue, buffer, suri::alloc<int>(queue, extents));
            suri::launch(queue, extents, Double{}, buffer);
            CHECK((buffer.extents() == extents));
            CHECK(buffer.data() == nullptr);
        }
    };
    check(Vec{0});
    check(Vec{4, 0});
    check(Vec{0, 3, 5});
    suri::wait(queue);
}

TEMPLATE_LIST_TEST_CASE("zero extents do nothing in any kind of memory", "", AcceleratorsAndMock) {
    check_zero_extents<TestType, Place::device>();
    check_zero_extents<TestType, Place::pinned>();
    check_zero_extents<TestType, Place::managed>();
}

TEMPLATE_LIST_TEST_CASE("foreign pointers and containers become views", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    auto const owner = filled(queue, Vec{6}, 0);
    suri::View<int, 2> const foreign(owner.data(), {2, 2}, {1, 3});
    std::vector const given{1, 2, 3, 4, 5, 6};
    suri::copy(queue, foreign, subview(suri::make_view(given, Vec{3, 2}), {{1, 0}, {3, 2}}));
    suri::launch(queue, foreign.extents(), Double{}, foreign);
    CHECK(download(queue, owner) == std::vector{4, 6, 0, 10, 12, 0});
    CHECK_ERROR(suri::make_view(given, Vec{4, 2}), "6 elements", "{4, 2}");
}

TEMPLATE_LIST_TEST_CASE("a copy goes from one device to another", "", AcceleratorsAndMock) {
    auto const near = suri::make_queue(devices<TestType>().front());
    auto const far = suri::make_queue(devices<TestType>().back());
    bool const direct = suri::enable_peer_access(near.device(), far.device());
    CHECK(suri::enable_peer_access(near.device(), far.device()) == direct);

    auto const values = tabulate(120, [](Index i) { return static_cast<int>(i); });
    auto const from = uploaded(near, Vec{40, 3}, values);
    auto const to = suri::alloc<int>(far, {.label = "far"}, 40, 3);
    suri::copy(near, to, from);
    suri::wait_for(far, suri::record(near));
    CHECK(download(far, to) == values);
    if (near.device() != far.device())
        CHECK_ERROR(suri::launch(near, to.extents(), Double{}, to), "buffer \"far\" lies on device");
}

TEMPLATE_LIST_TEST_CASE("the pool reuses memory of about the same size, until it is trimmed", "", AcceleratorsAndMock) {
    auto const queue = suri::make_queue<TestType>();
    suri::trim_pool(queue.device());
    auto const before = suri::pool_statistics(queue.device());
    void const* const address = suri::alloc<char>(queue, {.pooled = true}, 100'000).data();
    CHECK(suri::pool_statistics(queue.device()).cached_bytes >= 100'000);
    CHECK(suri::pool_statistics(queue.device()).cached_bytes <= 112'500);
    CHECK(suri::alloc<char>(queue, {.pooled = true}, 200'000).data() != address);
    {
        auto const again = suri::alloc<int>(queue, {.pooled = true}, 24'900);
        CHECK(static_cast<void const*>(again.data()) == address);
        CHECK(suri::alloc<int>(queue, {.pooled = true}, 24'900).data() != again.data());
    }
    CHECK(suri::pool_statistics(queue.device()).hits == before.hits + 1);
    CHECK(suri::pool_statistics(queue.device()).misses == before.misses + 3);
    suri::trim_pool(queue.device());
    CHECK(suri::pool_statistics(queue.device()).cached_bytes == 0);
    CHECK_ERROR(suri::alloc<char>(queue, {"huge", true}, INT64_MAX - 1), "alloc \"huge\"", "cannot allocate");
}

TEMPLATE_LIST_TEST_CASE("pooled memory that a queue still uses goes to that queue alone", "", AcceleratorsAndMock) {
    auto const busy = asynchronous_queue<TestType>();
    auto const other = asynchronous_queue<TestType>();
    suri::trim_pool(busy.device());
    suri::trim_pool(busy.device(), Place::pinned);
    auto const device = [](auto const& queue) { return suri::alloc<int>(queue, {.pooled = true}, 1000); };
    auto const pinned = [&] { return suri::alloc<int, Place::pinned>(busy, {.pooled = true}, 1000); };
    // A GPU's allocator may wait for its work, so the pool gets its spare memory first.
    std::optional spare(std::pair(device(other), pinned()));
    std::optional used(std::pair(device(other), pinned()));
    int* const address = used->first.data();
    int* const pinned_address = used->second.data();
    spare.reset();

    Gate gate(busy);
    suri::copy(busy, used->second, used->first);
    used.reset();
    auto const for_other = device(other);
    CHECK(for_other.data() != address);
    CHECK(pinned().data() != pinned_address);
    CHECK(device(busy).data() == address);

    gate.open();
    suri::wait(busy);
    CHECK(device(other).data() == address);
}

} // namespace test
