#include <support/accelerators.hpp>

#include <atomic>
#include <thread>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

namespace test {

TEST_CASE("a launch uses the threads of the caller's arena") {
    tbb::global_control const allowed(tbb::global_control::max_allowed_parallelism, 3);
    tbb::task_arena(3).execute([] {
        auto const queue = suri::make_queue<suri::AccTbb>();
        CHECK(properties(queue.device()).processors == 3);
        std::atomic<int> arrived = 0;
        std::atomic<int> met = 0;
        auto const meet = [&](auto const&) {
            auto const limit = std::chrono::steady_clock::now() + std::chrono::seconds(20);
            for (++arrived; arrived < 3 && std::chrono::steady_clock::now() < limit;)
                std::this_thread::yield();
            met += arrived == 3 ? 1 : 0;
        };
        suri::launch(queue, suri::WorkDiv<1>{.blocks = 3}, meet);
        CHECK(met == 3);
    });
    tbb::global_control const fewer(tbb::global_control::max_allowed_parallelism, 1);
    CHECK(properties(suri::Device<suri::AccTbb>()).processors == 1);
}

} // namespace test
