#pragma once

#include <suri/backends/cpu/queue.hpp>

#include <atomic>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace suri::detail::cpu {

/// Where workers find a blocking queue's launch. On the caller's stack, it would share cache lines with all that the
/// caller does between launches, and each of them would have to be fetched back first.
struct alignas(64) Mailbox {
    KernelCall call;
    alignas(64) std::byte body[256];
};

/// Runs tasks one at a time, in order: on the threads that bring them, or on one of its own.
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the mailbox has cache lines of its own
class HostQueue::Sequence {
public:
    explicit Sequence(QueueKind kind);

    /// Deletes it, after `finish`.
    void close();

    bool blocks() const { return blocks_; }

    /// If it blocks. A task may bring further ones, which then run inside it.
    void run_now(auto const& task) {
        std::lock_guard const lock(turn_);
        struct Running {
            std::atomic<int>& depth;
            ~Running() { depth.store(depth.load(std::memory_order_relaxed) - 1, std::memory_order_release); }
        } const running{depth_};
        depth_.store(depth_.load(std::memory_order_relaxed) + 1, std::memory_order_release);
        task();
    }

    bool nested() const { return depth_.load(std::memory_order_relaxed) > 1; }

    /// Runs it now or later.
    void push(std::function<void()> task);

    /// The first failure of a task that no `wait` has thrown yet.
    std::exception_ptr failure();

    std::thread::id thread_id() const { return thread_id_; }
    bool on_own_thread() const { return std::this_thread::get_id() == thread_id_; }
    bool done();
    void wait();
    void finish();

    Mailbox mailbox{};

private:
    void serve();
    void run_next(std::unique_lock<std::mutex>& lock);

    bool blocks_;
    std::recursive_mutex turn_;
    std::atomic<int> depth_{0};

    std::mutex mutex_;
    std::condition_variable pushed_;
    std::condition_variable progressed_;
    std::deque<std::function<void()>> tasks_;
    std::uint64_t pushed_count_ = 0;
    std::uint64_t pushed_by_task_ = 0; ///< that count, after the last task that another one queued
    std::uint64_t done_count_ = 0;
    std::exception_ptr failure_;
    bool closed_ = false;
    bool orphaned_ = false; ///< closed by its own thread, which then deletes it
    std::thread thread_;
    std::thread::id thread_id_;
};

} // namespace suri::detail::cpu
