#pragma once

#include <suri/backends/cpu/queue.hpp>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace suri::detail::cpu {

/// Workers read a blocking queue's launch from here. On the caller's stack, the launch would share cache lines with
/// everything that the caller does between launches, and the caller would have to fetch each line back from the
/// workers.
struct alignas(64) LaunchSlot {
    KernelCall call;
    alignas(64) std::byte body[256];
};

/// Runs tasks one at a time, in order. A blocking queue runs each task on the thread that pushes it, and an
/// asynchronous queue runs all on a thread of its own.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the launch slot has cache lines of its own
class HostQueue::TaskQueue {
public:
    explicit TaskQueue(QueueKind kind);

    /// Destroys the queue. `finish` must have been called.
    void close();

    bool is_blocking() const { return is_blocking_; }

    /// Runs a task of a blocking queue. If the task pushes further tasks, those run inside it.
    void run_now(auto const& task) {
        std::lock_guard const lock(run_mutex_);
        struct Running {
            std::atomic<int>& depth;
            ~Running() { depth.store(depth.load(std::memory_order_relaxed) - 1, std::memory_order_release); }
        } const running{depth_};
        depth_.store(depth_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
        task();
    }

    bool nested() const { return depth_.load(std::memory_order_relaxed) > 1; }

    /// Runs the task now if the queue is blocking, and otherwise later.
    void push(std::function<void()> task);

    /// Returns the first failure of a task that no `wait` has thrown yet.
    std::exception_ptr failure();

    std::thread::id thread_id() const { return thread_id_; }
    bool on_own_thread() const { return std::this_thread::get_id() == thread_id_; }
    bool done();
    void wait();
    void finish();

    LaunchSlot launch_slot{};

private:
    void serve();
    void run_next(std::unique_lock<std::mutex>& lock);

    bool is_blocking_;
    std::recursive_mutex run_mutex_;
    std::atomic<int> depth_{0};

    std::mutex mutex_;
    std::condition_variable pushed_;
    std::condition_variable progressed_;
    std::deque<std::function<void()>> tasks_;
    std::uint64_t pushed_count_ = 0;
    /// This is the value of `pushed_count_` when a task last pushed another task.
    std::uint64_t pushed_by_task_ = 0;
    std::uint64_t done_count_ = 0;
    std::exception_ptr failure_;
    bool closed_ = false;
    /// The queue's own thread has closed it, and so must delete it.
    bool orphaned_ = false;
    std::thread thread_;
    std::thread::id thread_id_;
};

} // namespace suri::detail::cpu
