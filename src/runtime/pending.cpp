#include <suri/runtime/pending.hpp>

#include <suri/core/process_wide.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>

namespace suri::detail {

struct SURI_PROCESS_WIDE DeferredReleases {
    struct Entry {
        PendingWork work;
        std::shared_ptr<void> object;
    };

    std::mutex mutex;
    /// The entries are grouped by the queue that they wait for, oldest first, so that only the first of each group
    /// needs polling.
    std::map<WeakQueue const*, std::list<Entry>> entries;
    std::atomic<bool> any{false};
};

bool& in_device_callback() {
    thread_local bool inside = false;
    return inside;
}

Shared<backend::EventModel> WeakQueue::mark() noexcept {
    std::lock_guard const lock(mutex_);
    try {
        if (queue_ != nullptr && !queue_->done())
            return queue_->record(false);
    } catch (Error const&) { // NOLINT(bugprone-empty-catch): a failed device runs no more work; `wait` reports it
    }
    return {};
}

Shared<backend::EventModel> WeakQueue::record() {
    std::lock_guard const lock(mutex_);
    return queue_ != nullptr ? queue_->record(false) : Shared<backend::EventModel>();
}

void WeakQueue::close() {
    std::lock_guard const lock(mutex_);
    queue_ = nullptr;
}

bool WeakQueue::closed() {
    std::lock_guard const lock(mutex_);
    return queue_ == nullptr;
}

void PendingWork::add(Shared<WeakQueue> const& queue) {
    if (!queue || std::ranges::any_of(parts_, [&](Part const& part) { return part.queue == queue; }))
        return;
    std::erase_if(parts_, [](Part const& part) { return part.queue->closed(); });
    parts_.push_back({queue, {}});
}

void PendingWork::seal() {
    if (sealed_ || in_device_callback())
        return;
    for (auto& part : parts_)
        part.end = part.queue->mark();
    sealed_ = true;
}

bool PendingWork::done(Shared<WeakQueue> const& ignored) {
    seal();
    if (in_device_callback())
        return false;
    auto const busy = std::ranges::find_if(
        parts_, [&](Part const& part) { return part.end && part.queue != ignored && !part.end->done(); });
    blocker_ = busy == parts_.end() ? nullptr : &*busy->queue;
    return blocker_ == nullptr;
}

void PendingWork::wait() noexcept {
    seal();
    for (auto const& part : parts_) {
        try {
            if (part.end)
                part.end->wait();
        } catch (...) { // NOLINT(bugprone-empty-catch): the queue's own `wait` reports it
        }
    }
}

void release_after(PendingWork work, std::shared_ptr<void> object) {
    if (work.done())
        return;
    auto& deferred = process_wide<DeferredReleases>();
    {
        std::lock_guard const lock(deferred.mutex);
        auto& group = deferred.entries[work.blocker()];
        group.push_back({std::move(work), std::move(object)});
        deferred.any = true;
    }
    // The queue may have finished between the check above and the insertion, and found nothing to release.
    release_finished();
}

void release_finished() {
    auto& deferred = process_wide<DeferredReleases>();
    if (!deferred.any || in_device_callback())
        return;
    // These are destroyed after the lock is released, because releasing memory may wait for a device.
    std::list<DeferredReleases::Entry> finished;
    std::lock_guard const lock(deferred.mutex);
    for (auto& [queue, group] : deferred.entries) {
        while (!group.empty()) {
            auto& work = group.front().work;
            auto& to = work.done() ? finished : deferred.entries[work.blocker()];
            if (&to == &group)
                break;
            to.splice(to.end(), group, group.begin());
        }
    }
    std::erase_if(deferred.entries, [](auto const& entry) { return entry.second.empty(); });
    deferred.any = !deferred.entries.empty();
}

void release_all() {
    auto& deferred = process_wide<DeferredReleases>();
    std::list<DeferredReleases::Entry> all;
    if (!in_device_callback()) {
        std::lock_guard const lock(deferred.mutex);
        for (auto& [queue, group] : deferred.entries)
            all.splice(all.end(), group);
    }
    for (auto& [work, object] : all) {
        work.wait();
        // The work may still be pending, because a host task cannot wait for its own queue.
        release_after(std::move(work), std::move(object));
    }
}

} // namespace suri::detail
