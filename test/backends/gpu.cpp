// What only the mock runtime can show of backends/gpu: failures, and the state that calls leave behind.
#include <support/accelerators.hpp>

namespace test {
namespace {

using Acc = AccMockGpu;

struct Nothing {
    void operator()(suri::Accelerator auto const&, auto...) const {}
};

} // namespace

TEST_CASE("calls on another device leave the current one as it was, and release its memory") {
    {
        auto const queue = suri::make_queue(suri::Device<Acc>(1));
        auto const buffer = filled(queue, suri::Vec{3}, 4);
        CHECK(download(queue, buffer) == std::vector{4, 4, 4});
        CHECK(MockApi::state.current == 0);
        CHECK(MockApi::state.bytes_in_use == 12);
        CHECK_ERROR(suri::launch(suri::make_queue<Acc>(), 1, Nothing{}, buffer), "on device 0", "lies on device 1");
    }
    CHECK(MockApi::state.current == 0);
    CHECK(MockApi::state.bytes_in_use == 0);
}

TEST_CASE("the runtime's failures become errors") {
    auto const queue = suri::make_queue<Acc>();
    MockApi::state.next_launch = MockApi::Status::invalid;
    CHECK_ERROR(suri::launch(queue, 1, Nothing{}), "launch of \"Nothing\"", "mock", "invalid argument");
    MockApi::state.next_wait = MockApi::Status::kernel_failed;
    CHECK_ERROR(suri::wait(queue), "queued work", "the kernel failed");
}

TEST_CASE("a GPU's limits per axis are checked before the runtime sees them") {
    auto const queue = suri::make_queue<Acc>();
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<2>{.blocks = {1, 65536}}, Nothing{}), "{1, 65536} blocks", "65535");
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<3>{.threads = {1, 1, 65}}, Nothing{}), "{1, 1, 65} threads", "64");
    CHECK_ERROR(suri::launch(queue, suri::WorkDiv<4>{.blocks = {1, 1, 256, 256}}, Nothing{}), "65535");
}

} // namespace test
