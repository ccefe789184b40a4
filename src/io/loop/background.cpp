#include <suri/core/error.hpp>
#include <suri/io/background.hpp>

#include <condition_variable>
#include <cstdio>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

namespace suri::io {

/// The submitting thread destroys finished tasks. A task may hold a grid's last handle, whose destructor calls MPI.
struct Background::Worker {
    using Tasks = std::list<std::function<void()>>;

    void work() {
        std::unique_lock lock(mutex);
        while (true) {
            changed.wait(lock, [&] { return !waiting.empty() || ending; });
            if (waiting.empty())
                return;
            auto const& task = waiting.front();
            lock.unlock();
            std::exception_ptr thrown;
            try {
                task();
            } catch (...) {
                thrown = std::current_exception();
            }
            lock.lock();
            failure = failure ? failure : thrown;
            finished.splice(finished.end(), waiting, waiting.begin());
            changed.notify_all();
        }
    }

    void wait_until_at_most(std::size_t unfinished) {
        Tasks dropped;
        std::unique_lock lock(mutex);
        changed.wait(lock, [&] { return waiting.size() <= unfinished; });
        dropped.swap(finished);
        if (failure)
            std::rethrow_exception(std::exchange(failure, nullptr));
    }

    std::size_t capacity;
    std::mutex mutex{};
    std::condition_variable changed{};
    Tasks waiting{}; ///< The first task is running.
    Tasks finished{};
    std::exception_ptr failure = nullptr;
    bool ending = false;
    std::thread thread{};
};

Background::Background(int capacity) : worker_(std::in_place, static_cast<std::size_t>(capacity)) {
    if (capacity < 1)
        detail::fail({"Background: a capacity of ", capacity, " tasks; it must be 1 or more"});
}

Background::~Background() {
    try {
        wait();
    } catch (std::exception const& error) {
        std::fprintf(stderr, "suri: a background task has failed: %s\n", error.what());
    } catch (...) {
        std::fputs("suri: a background task has failed\n", stderr);
    }
    {
        std::lock_guard const lock(worker_->mutex);
        worker_->ending = true;
    }
    worker_->changed.notify_all();
    if (worker_->thread.joinable())
        worker_->thread.join();
}

void Background::submit(std::function<void()> task) {
    auto& worker = *worker_;
    worker.wait_until_at_most(worker.capacity - 1);
    std::lock_guard const lock(worker.mutex);
    try {
        if (!worker.thread.joinable())
            worker.thread = std::thread([&worker] { worker.work(); });
    } catch (std::system_error const& error) {
        detail::fail(
            {"Background: its thread cannot start (", error.what(), "); the process is out of memory or threads"});
    }
    worker.waiting.push_back(std::move(task));
    worker.changed.notify_all();
}

void Background::wait() {
    worker_->wait_until_at_most(0);
}

} // namespace suri::io
