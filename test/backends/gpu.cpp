// What only the mock runtime can show of backends/gpu: failures, and the state that calls leave behind.
#include <support/accelerators.hpp>

#include <suri/host_memory.hpp>

#include <span>
#include <support/gate.hpp>

#include <optional>

namespace test {
namespace {

using Acc = AccMockGpu;

struct Nothing {
    void operator()(suri::Accelerator auto const&, auto...) const {}
};

struct Hungry {
    static constexpr int mock_registers = 400;
    void operator()(suri::Accelerator auto const& acc, auto threads) const { threads[0] = suri::block_size(acc); }
};

} // namespace

TEST_CASE("calls on another device leave the current one as it was, and release its memory") {
    {
        auto const queue = suri::make_queue(suri::Device<Acc>(1));
        auto const buffer = filled(queue, suri::Vec{3}, 4);
        CHECK(download(queue, buffer) == std::vector{4, 4, 4});
        CHECK(MockApi::current_device == 0);
        CHECK(MockApi::state.bytes_in_use == 12);
        CHECK_ERROR(suri::launch(suri::make_queue<Acc>(), 1, Nothing{}, buffer), "on device 0", "lies on device 1");
    }
    CHECK(MockApi::current_device == 0);
    CHECK(MockApi::state.bytes_in_use == 0);
}

TEST_CASE("a thread with no current device does not select the default one") {
    MockApi::current_device = -1;
    suri::wait(suri::make_queue(suri::Device<Acc>(1)));
    CHECK(std::exchange(MockApi::current_device, 0) == 1);
}

TEST_CASE("the runtime's failures become errors") {
    auto const queue = suri::make_queue<Acc>();
    MockApi::state.next_launch = MockApi::StatusCode::invalid;
    CHECK_ERROR(suri::launch(queue, 1, Nothing{}), "launch of \"Nothing\"", "mock", "invalid argument");
    MockApi::state.next_wait = MockApi::StatusCode::kernel_failed;
    CHECK_ERROR(suri::wait(queue), "queued work", "the kernel failed");
}

TEST_CASE("a GPU's limits per axis are checked before the runtime sees them") {
    auto const queue = suri::make_queue<Acc>();
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<2>{.blocks = {1, 65536}}, Nothing{}), "{1, 65536} blocks", "65535");
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<3>{.threads = {1, 1, 65}}, Nothing{}), "{1, 1, 65} threads", "64");
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<4>{.blocks = {1, 1, 256, 256}}, Nothing{}), "65535");
}

TEST_CASE("a kernel's registers limit its blocks") {
    auto const queue = suri::make_queue<Acc>();
    auto const threads = filled(queue, suri::Vec{1}, 0);
    suri::launch(queue, 1000, Hungry{}, threads);
    CHECK(download(queue, threads) == std::vector{128});
    CHECK(suri::kernel_properties(queue.device(), Hungry{}, threads).registers == 400);
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<1>{.threads = 192}, Hungry{}, threads), "registers allow 160");
}

TEST_CASE("dynamic shared memory opts in, to the limit less the static part") {
    auto const queue = suri::make_queue<Acc>();
    CHECK_NOTHROW(suri::launch(queue, suri::WorkDiv<1>{.shared_bytes = 48 << 10}, Nothing{}));
    CHECK_NOTHROW(suri::launch(queue, suri::WorkDiv<1>{.shared_bytes = 99 << 10}, Nothing{}));
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<1>{.shared_bytes = 100 << 10}, Nothing{}), "allows 101376");
}

TEST_CASE("a host task may drop the last handles of a buffer and an event, and the runtime is not called") {
    auto const queue = suri::make_queue<Acc>();
    std::optional buffer(filled(queue, suri::Vec{3}, 4));
    suri::enqueue(queue,
                  [&buffer, held = filled(queue, suri::Vec{5}, 4), event = suri::record(queue)] { buffer.reset(); });
    suri::wait(queue);
    CHECK(MockApi::state.bytes_in_use == 0);
    CHECK(MockApi::state.calls_from_callbacks == 0);
}

TEST_CASE("a full device gets memory back from the pool, and from buffers that wait for their work") {
    auto const queue = suri::make_queue<Acc>();
    Index const capacity = std::exchange(MockApi::state.capacity, 1 << 20);
    suri::alloc<char>(queue, {.pooled = true}, 400'000);
    suri::enqueue(queue, [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); });
    suri::alloc<char>(queue, 400'000);
    CHECK_NOTHROW(suri::alloc<char>(queue, 1'000'000));
    MockApi::state.capacity = capacity;
}

TEST_CASE("the pool holds at most a quarter of the device's memory") {
    auto const queue = suri::make_queue<Acc>();
    for (Index const mebibytes : {96, 104, 112})
        suri::alloc<char>(queue, {.pooled = true}, mebibytes << 20);
    CHECK(suri::pool_statistics(queue.device()).cached_bytes == Index{216} << 20);
    suri::trim_pool(queue.device());
    CHECK(MockApi::state.bytes_in_use == 0);
}

TEST_CASE("a queue has its own stream, and events of different devices have no common clock") {
    auto const queue = suri::make_queue<Acc>();
    auto const other = suri::make_queue(suri::Device<Acc>(1));
    CHECK(suri::native_handle(queue) != suri::native_handle(other));
    CHECK_ERROR(suri::seconds_between(suri::record(queue), suri::record(other)), "no common clock");
    CHECK_ERROR(suri::seconds_between(suri::record(queue), suri::record(suri::make_queue<suri::AccSerial>())),
                "no common clock");
    CHECK_FALSE(suri::enable_peer_access(other.device(), queue.device()));
}

TEST_CASE("kernels find registered memory at the address that the runtime gives") {
    auto const queue = suri::make_queue<AccMockGpu>();
    std::vector<int> values(4);
    MockApi::state.registered_offset = 2 * sizeof(int);
    {
        auto const registered = suri::register_host(queue, std::span(values).first(2));
        suri::fill(queue, subview(registered, {1, 2}), 5);
        CHECK(MockApi::state.registrations == 1);
    }
    MockApi::state.registered_offset = 0;
    CHECK(MockApi::state.registrations == 0);
    CHECK(values == std::vector{0, 0, 0, 5});
}

} // namespace test
