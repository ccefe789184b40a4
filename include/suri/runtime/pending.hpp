// Keeping things alive until queues are done with them. Events are polled, since a GPU's callbacks must not call it.
#pragma once

#include <suri/runtime/queue.hpp>

#include <memory>
#include <mutex>
#include <vector>

namespace suri::detail {

/// Set while a GPU's runtime has this thread run a host task.
bool& in_device_callback();

/// An asynchronous queue, for those that may outlive it.
class Timeline {
public:
    explicit Timeline(backend::QueueModel* queue) : queue_(queue) {}

    /// The end of the queue's present work; null if there is none.
    Shared<backend::EventModel> mark() noexcept;
    void close();
    bool closed();

private:
    std::mutex mutex_;
    backend::QueueModel* queue_;
};

/// Work that some queues have been given.
class Pending {
public:
    void add(Shared<Timeline> const& queue);

    /// Later work of those queues is no part of it. In a device's callback, that is put off until `done`.
    void seal();

    /// Whether the work has ended, but for that of `ignored`.
    bool done(Shared<Timeline> const& ignored = {});

    /// After `done` has returned false: a queue that it waits for; null if it is not sealed yet.
    Timeline const* blocker() const { return blocker_; }

    void wait() noexcept;

private:
    struct Part {
        Shared<Timeline> queue;
        Shared<backend::EventModel> end;
    };

    std::vector<Part> parts_;
    Timeline const* blocker_ = nullptr;
    bool sealed_ = false;
};

/// Drops `object` now, or at a `release_finished` after the work has ended.
void release_after(Pending work, std::shared_ptr<void> object);

void release_finished();

/// Waits for all such work first.
void release_all();

} // namespace suri::detail
