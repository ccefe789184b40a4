#include "worker.hpp"

#include "stacks.hpp"
#include <suri/backends/cpu/kernel_error.hpp>
#include <suri/backends/cpu/sanitizers.hpp>

#include <condition_variable>
#include <deque>
#include <system_error>
#include <thread>

namespace suri::detail::cpu {

/// Lets one of a worker's threads run at a time. Only that thread uses the public members.
class Worker::Turns {
public:
    /// Gives the turn to the thread that has waited longest, and waits for it to come back. Returns whether there was
    /// such a thread.
    bool pass() {
        std::unique_lock lock(mutex_);
        if (!wake_next())
            return false;
        await(lock);
        return true;
    }

    /// Gives the turn to a new thread, and waits for it to come back. Returns whether a thread could be started.
    bool pass_to_new(Worker& worker) {
        std::unique_lock lock(mutex_);
        try {
            helpers.emplace_back([this, &worker] {
                mutex_.lock(); // This waits until the thread that started this one has given up its turn.
                mutex_.unlock();
                try {
                    worker.run_on_this_thread();
                } catch (...) {
                    record_failure();
                }
                leave();
            });
        } catch (std::system_error const&) {
            return false;
        }
        await(lock);
        return true;
    }

    /// Gives up the turn for good.
    void leave() {
        std::lock_guard const lock(mutex_);
        progress = Progress::news;
        has_ended_ = !wake_next();
        ended_.notify_one();
    }

    void join() {
        std::unique_lock lock(mutex_);
        ended_.wait(lock, [&] { return has_ended_; });
        lock.unlock();
        for (auto& helper : helpers)
            helper.join();
    }

    void record_failure() {
        std::lock_guard const lock(mutex_);
        if (!failure)
            failure = std::current_exception();
    }

    std::vector<std::thread> helpers;
    std::exception_ptr failure;
    StalledWorker watch;
    Progress progress = Progress::news; ///< This has not been reported to the watch yet.
    Clock::time_point waits_since;
    bool has_warned = false;

private:
    struct Waiter {
        std::condition_variable woken;
        bool has_turn = false;
    };

    bool wake_next() {
        if (waiters_.empty())
            return false;
        waiters_.front()->has_turn = true;
        waiters_.front()->woken.notify_one();
        waiters_.pop_front();
        return true;
    }

    void await(std::unique_lock<std::mutex>& lock) {
        Waiter waiter;
        waiters_.push_back(&waiter);
        waiter.woken.wait(lock, [&] { return waiter.has_turn; });
    }

    std::mutex mutex_;
    std::deque<Waiter*> waiters_;
    std::condition_variable ended_;
    bool has_ended_ = false;
};

void run_blocks(void const* data, Index first, Index last) {
    auto const& call = *static_cast<KernelCall const*>(data);
    // The call is in another core's cache, and the kernel's body follows it. Prefetching all these lines now lets the
    // cache misses overlap.
    for (int const offset : {64, 128, 192, 256})
        __builtin_prefetch(reinterpret_cast<char const*>(&call) + offset);
    Worker(call, first, last).run();
}

Worker::Worker(KernelCall const& call, Index first, Index last) : blocks(call, first, last), call_(call) {}

Worker::~Worker() = default;

void Worker::run() {
    try {
        run_on_this_thread();
    } catch (...) {
        if (!turns_)
            throw;
        turns_->record_failure();
    }
    if (!turns_)
        return;
    turns_->leave();
    turns_->join();
    if (turns_->failure)
        std::rethrow_exception(turns_->failure);
}

void Worker::run_on_this_thread() {
    FloatModeScope const mode(call_.float_mode);
    BlockContext(call_, *this).run_blocks();
}

std::optional<ThreadRange> Worker::take() {
    // The turn passes between a kernel's threads, and so TSan cannot see that it orders these accesses.
    Hidden const hidden(call_.checker != nullptr && under_tsan());
    if (turns_) {
        turns_->progress = Progress::news;
        if (turns_->failure)
            return std::nullopt;
    }
    return blocks.take();
}

bool Worker::has_helpers() const {
    return turns_ && !turns_->helpers.empty();
}

void Worker::stall(Caller caller, Where where, Progress progress) {
    using namespace std::chrono_literals;
    constexpr std::size_t most_helpers = 1023;
    if (!turns_)
        turns_ = std::make_unique<Turns>();
    auto& turns = *turns_;
    auto const now = Clock::now();
    progress = greater(progress, std::exchange(turns.progress, Progress::none));
    if (progress == Progress::news)
        turns.waits_since = now;
    auto const last = turns.watch.report(progress, now);

    // As long as another worker makes progress, it may well bring what this one waits for.
    bool const wants_more = last.news < now || now - turns.waits_since > 100ms;
    bool const has_more = wants_more && blocks.find_more();
    bool const has_room = turns.helpers.size() < most_helpers && BorrowedStacks::are_available(call_.threads);
    if (!(has_more && has_room && turns.pass_to_new(*this))) {
        auto const limit = deadlock_time();
        auto const message = [&](char const* verdict, std::chrono::seconds time) {
            return KernelError(
                call_, caller,
                join({verdict, ": it waits in the atomic at ", text_of(where), ", and for ", Index{time.count()},
                      " s no thread has ended or has changed what it reads; ",
                      has_more ? "more blocks wait for each other than can run at once, so use fewer; " : "",
                      "if the wait is meant to be so long, raise SURI_DEADLOCK_SECONDS"}));
        };
        if (limit > 0s && now - last.unclear > limit)
            throw message("deadlock", limit);
        if (limit > 0s && now - last.news > 5 * limit) {
            // Under a sanitizer, a thread's frames move, so that even a plain loop does not seem to repeat itself.
            if (call_.checker != nullptr || under_asan() || under_tsan())
                throw message("probable deadlock", 5 * limit);
            if (!std::exchange(turns.has_warned, true))
                warn({message("possible deadlock", 5 * limit).what()});
        }
        if (!turns.pass()) {
            if (progress != Progress::none || now - turns.waits_since < 1ms)
                std::this_thread::yield();
            else
                std::this_thread::sleep_for(50us);
        }
    }
    if (turns.failure)
        throw Cancelled();
}

} // namespace suri::detail::cpu
