// These types keep objects alive until queues have finished with them. They poll events, because a GPU's callbacks must
// not call its runtime.
#pragma once

#include <suri/runtime/queue.hpp>

#include <memory>
#include <mutex>
#include <vector>

namespace suri::detail {

/// This flag is set while a GPU's runtime runs a host task on the calling thread.
bool& in_device_callback();

/// Refers to an asynchronous queue without keeping it alive. The queue closes it on destruction, so it is safe to use
/// afterwards.
class WeakQueue {
public:
    explicit WeakQueue(backend::QueueModel* queue) : queue_(queue) {}

    /// Returns an event at the end of the work that the queue has now, or null if it has none.
    Shared<backend::EventModel> mark() noexcept;
    /// Returns an event at that point even if the work has ended, or null if the queue is closed.
    Shared<backend::EventModel> record();
    void close();
    bool closed();

private:
    std::mutex mutex_;
    backend::QueueModel* queue_;
};

/// Tracks the work of all the queues that use one object.
class PendingWork {
public:
    void add(Shared<WeakQueue> const& queue);

    /// Fixes the end of the work, so that what those queues are given later does not count. In a GPU's callback it
    /// cannot record events, and leaves that to a later `done`.
    void seal();

    /// Returns whether the work has ended, on all queues but `ignored`.
    bool done(Shared<WeakQueue> const& ignored = {});

    /// After `done` has returned false, returns a queue whose work has not ended. Returns null if the work is not
    /// sealed yet.
    WeakQueue const* blocker() const { return blocker_; }

    void wait() noexcept;

private:
    struct Part {
        Shared<WeakQueue> queue;
        Shared<backend::EventModel> end;
    };

    std::vector<Part> parts_;
    WeakQueue const* blocker_ = nullptr;
    bool sealed_ = false;
};

/// Drops `object` now if the work has ended, and otherwise in the first `release_finished` after it has.
void release_after(PendingWork work, std::shared_ptr<void> object);

void release_finished();

/// Waits for all the work that was given to `release_after`, and drops the objects.
void release_all();

} // namespace suri::detail
