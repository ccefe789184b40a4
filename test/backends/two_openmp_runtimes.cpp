#include <support/catch.hpp>

#include <suri/suri.hpp>

#include <atomic>

TEST_CASE("each block runs once, though another OpenMP runtime is linked first") {
    std::atomic<int> runs = 0;
    auto const queue = suri::make_queue<suri::AccOpenMp>();
    suri::launch(queue, suri::WorkDiv<1>{.blocks = 10}, [&](auto const&) { ++runs; });
    CHECK(runs == 10);
}
