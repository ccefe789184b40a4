// Threads do random things to shared queues, events, buffers and the pool. It is meant for TSan.
#include <support/accelerators.hpp>

#include <atomic>
#include <mutex>
#include <random>
#include <thread>

namespace test {
namespace {

constexpr int size = 70;

struct Increment {
    void operator()(suri::Accelerator auto const& acc, auto values) const {
        for (auto i : suri::elements(acc, values.extents()))
            values[i] += 1;
    }
};

struct Counter {
    suri::Event last_use;
    int expected = 0;
    std::mutex mutex;
};

} // namespace

TEMPLATE_LIST_TEST_CASE("work that only events order loses no update", "", AcceleratorsAndMock) {
    using Buffer = suri::Buffer<int, 1, TestType>;
    constexpr std::size_t count = 4;
    std::vector<suri::Queue<TestType>> queues;
    std::vector<Buffer> buffers;
    Counter counters[count];
    for (std::size_t i = 0; i < count; ++i) {
        queues.push_back(
            suri::make_queue<TestType>(i == 0 ? suri::QueueKind::blocking : suri::QueueKind::asynchronous));
        buffers.push_back(filled(queues[0], suri::Vec{size}, 0));
    }

    std::atomic<int> wrong = 0;
    auto const work = [&](unsigned seed) {
        std::mt19937 random(seed);
        for (int round = 0; round < 300; ++round) {
            auto const queue = random() % 16 == 0 ? suri::make_queue<TestType>(suri::QueueKind::asynchronous)
                                                  : queues[random() % count];
            std::size_t const which = random() % count;
            auto& counter = counters[which];
            std::unique_lock lock(counter.mutex);
            suri::wait_for(queue, counter.last_use);
            if (auto const choice = random() % 4; choice == 0) {
                auto const next = suri::alloc<int>(queue, {.pooled = random() % 4 != 0}, size);
                suri::copy(queue, next, buffers[which]);
                buffers[which] = next;
            } else if (choice == 1) {
                auto const host = suri::alloc<int, suri::Place::pinned>(queue, {.pooled = true}, size);
                suri::copy(queue, host, buffers[which]);
                suri::enqueue(queue, [&wrong, host, expected = counter.expected] {
                    wrong += host.data()[size - 1] != expected ? 1 : 0;
                });
            } else {
                suri::launch(queue, size, Increment{}, buffers[which]);
                ++counter.expected;
            }
            auto const event = counter.last_use = suri::record(queue);
            lock.unlock();

            switch (random() % 12) {
            case 0:
                suri::wait(event);
                wrong += suri::is_done(event) ? 0 : 1;
                break;
            case 1:
                suri::wait(queue);
                wrong += suri::is_done(event) ? 0 : 1;
                break;
            case 2:
                wrong += suri::is_done(queue) && !suri::is_done(event) ? 1 : 0;
                break;
            case 3:
                suri::trim_pool(queue.device());
                break;
            default:
                break;
            }
        }
    };
    std::vector<std::thread> threads;
    for (unsigned const seed : {1U, 2U, 3U})
        threads.emplace_back(work, seed);
    for (auto& thread : threads)
        thread.join();

    for (auto const& queue : queues)
        suri::wait(queue);
    for (std::size_t i = 0; i < count; ++i)
        CHECK(download(queues[0], buffers[i]) == std::vector(size, counters[i].expected));
    CHECK(wrong == 0);
}

} // namespace test
