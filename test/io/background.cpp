#include <support/catch.hpp>

#include <suri/io/background.hpp>

#include <atomic>
#include <future>
#include <numeric>
#include <thread>

TEST_CASE("background tasks run in order, and no more wait than there is room for") {
    suri::io::Background background(3);
    std::atomic<int> finished = 0;
    std::vector<int> order;
    std::promise<void> gate;
    for (int task = 0; task < 20; ++task) {
        background.submit([&, task] {
            if (task == 0)
                gate.get_future().wait();
            std::this_thread::sleep_for(std::chrono::microseconds(200));
            order.push_back(task);
            ++finished;
        });
        CHECK(task + 1 - finished <= 3);
        if (task == 2) // so three were taken with none finished
            gate.set_value();
    }
    background.wait();
    std::vector<int> expected(20);
    std::iota(expected.begin(), expected.end(), 0);
    CHECK(order == expected);
}

TEST_CASE("a background task's failure reaches the caller once, and the caller drops the task") {
    CHECK_ERROR(suri::io::Background(0), "capacity");
    suri::io::Background background(1);
    std::thread::id dropper;
    background.submit([held = std::shared_ptr<void>(nullptr, [&](void*) { dropper = std::this_thread::get_id(); })] {
        throw suri::Error("no room");
    });
    CHECK_ERROR(background.submit([] {}), "no room");
    CHECK(dropper == std::this_thread::get_id());
    CHECK_NOTHROW(background.wait());
}
