#include "block_list.hpp"
#include "task_queue.hpp"
#include <suri/backends/cpu/aligned_bytes.hpp>
#include <suri/runtime/pending.hpp>

#include <chrono>
#include <cstring>

namespace suri::detail::cpu {
namespace {

class HostEvent final : public backend::EventModel {
public:
    explicit HostEvent(std::thread::id completer) : completer_(completer) {}

    void complete(std::exception_ptr const& failure) {
        std::lock_guard const lock(mutex_);
        time_ = std::chrono::steady_clock::now();
        failure_ = failure;
        done_ = true;
        completed_.notify_all();
    }

    bool done() const noexcept override {
        std::lock_guard const lock(mutex_);
        return done_;
    }

    void wait() const override {
        std::unique_lock lock(mutex_);
        if (!done_ && std::this_thread::get_id() == completer_)
            fail({"wait: a host task cannot wait for a later event of its own queue; use a second queue"});
        completed_.wait(lock, [&] { return done_; });
        if (failure_)
            std::rethrow_exception(failure_);
    }

    double seconds_since(EventModel const& start) const override {
        if (auto const* const wrapped = dynamic_cast<WrappedEvent const*>(&start))
            return seconds_since(*wrapped->inner);
        auto const* const other = dynamic_cast<HostEvent const*>(&start);
        if (other == nullptr)
            fail({"seconds_between: a GPU's event and a CPU's have no common clock; record both on one device"});
        return std::chrono::duration<double>(time_ - other->time_).count();
    }

private:
    std::thread::id completer_;
    mutable std::mutex mutex_;
    mutable std::condition_variable completed_;
    bool done_ = false;
    std::chrono::steady_clock::time_point time_;
    std::exception_ptr failure_;
};

/// Copies only the cache lines that differ. In a time loop most lines are unchanged, and so they stay in the workers'
/// caches.
void copy_changed_lines(void* to, void const* from, std::size_t bytes) {
    for (std::size_t at = 0; at < bytes; at += 64) {
        auto* const line = static_cast<std::byte*>(to) + at;
        auto const* const wanted = static_cast<std::byte const*>(from) + at;
        if (std::size_t const size = lesser(bytes - at, 64); std::memcmp(line, wanted, size) != 0)
            std::memcpy(line, wanted, size);
    }
}

void run_launch(void (*run)(backend::Job const&), bool (*starts_at_once)(), KernelCall& call) {
    Index const blocks = product(call.division.blocks);
    // A kernel that is launched on extents does not know its blocks, and so cannot count on any of them running
    // together.
    if (call.on_extents || blocks == 1 || starts_at_once())
        return run({&run_blocks, &call, blocks});
    UnclaimedBlocks unclaimed(blocks);
    call.unclaimed = &unclaimed;
    run({&run_blocks, &call, blocks}); // NOLINT(clang-analyzer-core.StackAddressEscape): the call is not used again
}

} // namespace

HostQueue::HostQueue(QueueKind kind, void (*run)(backend::Job const&), bool (*starts_at_once)())
    : task_queue_(new TaskQueue(kind)), run_(run), starts_at_once_(starts_at_once) {}

HostQueue::~HostQueue() {
    task_queue_->close();
}

void HostQueue::submit(KernelCall& call, std::size_t bytes, std::size_t alignment) {
    if (task_queue_->is_blocking()) {
        return task_queue_->run_now([&] {
            if (bytes > sizeof LaunchSlot::body || alignment > alignof(LaunchSlot) || task_queue_->nested())
                return run_launch(run_, starts_at_once_, call);
            auto& launch_slot = task_queue_->launch_slot;
            copy_changed_lines(launch_slot.body, std::exchange(call.body, launch_slot.body), bytes);
            copy_changed_lines(&launch_slot.call, &call, sizeof call);
            run_launch(run_, starts_at_once_, launch_slot.call);
        });
    }
    auto body = aligned_bytes(bytes, alignment);
    call.body = std::memcpy(body.get(), call.body, bytes);
    task_queue_->push([run = run_, at_once = starts_at_once_, call, body = std::move(body)]() mutable {
        run_launch(run, at_once, call);
    });
}

void HostQueue::copy(Transfer const& transfer) {
    task_queue_->push([run = run_, transfer] { run(copy_job(transfer)); });
}

void HostQueue::enqueue(Shared<backend::HostTask> const& task) {
    task_queue_->push([task, mode = FloatMode::of_this_thread()] {
        FloatModeScope const scope(mode);
        task->run();
    });
}

Shared<backend::EventModel> HostQueue::record(bool /*timed*/) {
    Shared<HostEvent> const event(std::in_place, task_queue_->thread_id());
    task_queue_->push([task_queue = task_queue_, event] {
        event->complete(task_queue->failure());
        // Memory is released now, and not at the host's next call, because the host may be waiting for much more work.
        release_finished();
    });
    return event;
}

void HostQueue::wait_for(Shared<backend::EventModel> const& event) {
    task_queue_->push([event] { event->wait(); });
}

bool HostQueue::done() {
    return task_queue_->done();
}

void HostQueue::wait() {
    task_queue_->wait();
}

void HostQueue::finish() {
    task_queue_->finish();
}

} // namespace suri::detail::cpu
