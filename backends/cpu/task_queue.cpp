#include "task_queue.hpp"

#include <system_error>

namespace suri::detail::cpu {

HostQueue::TaskQueue::TaskQueue(QueueKind kind) : is_blocking_(kind == QueueKind::blocking) {
    if (is_blocking_)
        return;
    std::lock_guard const lock(mutex_);
    try {
        thread_ = std::thread(&TaskQueue::serve, this);
    } catch (std::system_error const& error) {
        fail({"make_queue: cannot start a thread (", error.what(), "); make fewer asynchronous queues"});
    }
    thread_id_ = thread_.get_id();
}

void HostQueue::TaskQueue::close() {
    if (on_own_thread()) {
        closed_ = orphaned_ = true;
        thread_.detach();
        return;
    }
    if (!is_blocking_) {
        {
            std::lock_guard const lock(mutex_);
            closed_ = true;
        }
        pushed_.notify_one();
        thread_.join();
    }
    delete this;
}

void HostQueue::TaskQueue::push(std::function<void()> task) {
    if (is_blocking_)
        return run_now(task);
    std::lock_guard const lock(mutex_);
    tasks_.push_back(std::move(task));
    ++pushed_count_;
    if (on_own_thread())
        pushed_by_task_ = pushed_count_;
    pushed_.notify_one();
}

std::exception_ptr HostQueue::TaskQueue::failure() {
    std::lock_guard const lock(mutex_);
    return failure_;
}

bool HostQueue::TaskQueue::done() {
    if (is_blocking_)
        return depth_.load(std::memory_order_acquire) == 0;
    std::lock_guard const lock(mutex_);
    return done_count_ == pushed_count_;
}

void HostQueue::TaskQueue::wait() {
    if (is_blocking_) {
        if (!done())
            run_now([] {});
        return;
    }
    if (on_own_thread())
        fail({"wait: a host task cannot wait for its own queue, which waits for the task; use a second queue"});
    std::unique_lock lock(mutex_);
    // This does not wait for tasks that other threads push from now on, or they could keep it waiting for ever.
    std::uint64_t const target = pushed_count_;
    progressed_.wait(lock, [&] { return done_count_ >= greater(target, pushed_by_task_); });
    if (failure_)
        std::rethrow_exception(std::exchange(failure_, nullptr));
}

void HostQueue::TaskQueue::finish() {
    if (!on_own_thread())
        return wait();
    // A task has dropped the last handle of its own queue, so this thread must run the remaining tasks itself.
    std::unique_lock lock(mutex_);
    while (!tasks_.empty())
        run_next(lock);
    if (failure_)
        std::rethrow_exception(std::exchange(failure_, nullptr));
}

void HostQueue::TaskQueue::serve() {
    std::unique_lock lock(mutex_);
    while (true) {
        pushed_.wait(lock, [&] { return closed_ || !tasks_.empty(); });
        if (tasks_.empty())
            break;
        run_next(lock);
    }
    lock.unlock();
    if (orphaned_)
        delete this;
}

void HostQueue::TaskQueue::run_next(std::unique_lock<std::mutex>& lock) {
    auto task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    try {
        task();
    } catch (...) {
        std::lock_guard const again(mutex_);
        if (!failure_)
            failure_ = std::current_exception();
    }
    // The task is destroyed outside the lock, because the destructors of its captures may use the queue.
    task = nullptr;
    lock.lock();
    ++done_count_;
    progressed_.notify_all();
}

} // namespace suri::detail::cpu
