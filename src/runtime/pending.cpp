#include <suri/runtime/pending.hpp>

#include <suri/core/process_wide.hpp>

#include <algorithm>
#include <atomic>
#include <list>
#include <map>

namespace suri::detail {

struct SURI_PROCESS_WIDE Retired {
    struct Entry {
        Pending work;
        std::shared_ptr<void> object;
    };

    std::mutex mutex;
    /// The entries are grouped by the queue that they wait for, oldest first, so that only the first of each group
    /// needs polling.
    std::map<Timeline const*, std::list<Entry>> entries;
    std::atomic<bool> any{false};
};

bool& in_device_callback() {
    thread_local bool inside = false;
    return inside;
}

Shared<backend::EventModel> Timeline::mark() noexcept {
    std::lock_guard const lock(mutex_);
    try {
        if (queue_ != nullptr && !queue_->done())
            return queue_->record(false);
    } catch (Error const&) { // NOLINT(bugprone-empty-catch): a failed device runs no more work; `wait` reports it
    }
    return {};
}

void Timeline::close() {
    std::lock_guard const lock(mutex_);
    queue_ = nullptr;
}

bool Timeline::closed() {
    std::lock_guard const lock(mutex_);
    return queue_ == nullptr;
}

void Pending::add(Shared<Timeline> const& queue) {
    if (!queue || std::ranges::any_of(parts_, [&](Part const& part) { return part.queue == queue; }))
        return;
    std::erase_if(parts_, [](Part const& part) { return part.queue->closed(); });
    parts_.push_back({queue, {}});
}

void Pending::seal() {
    if (sealed_ || in_device_callback())
        return;
    for (auto& part : parts_)
        part.end = part.queue->mark();
    sealed_ = true;
}

bool Pending::done(Shared<Timeline> const& ignored) {
    seal();
    if (in_device_callback())
        return false;
    auto const busy = std::ranges::find_if(
        parts_, [&](Part const& part) { return part.end && part.queue != ignored && !part.end->done(); });
    blocker_ = busy == parts_.end() ? nullptr : &*busy->queue;
    return blocker_ == nullptr;
}

void Pending::wait() noexcept {
    seal();
    for (auto const& part : parts_) {
        try {
            if (part.end)
                part.end->wait();
        } catch (...) { // NOLINT(bugprone-empty-catch): the queue's own `wait` reports it
        }
    }
}

void release_after(Pending work, std::shared_ptr<void> object) {
    if (work.done())
        return;
    auto& retired = process_wide<Retired>();
    {
        std::lock_guard const lock(retired.mutex);
        auto& line = retired.entries[work.blocker()];
        line.push_back({std::move(work), std::move(object)});
        retired.any = true;
    }
    // The queue may have finished between the check above and the insertion, and found nothing to release.
    release_finished();
}

void release_finished() {
    auto& retired = process_wide<Retired>();
    if (!retired.any || in_device_callback())
        return;
    // These are destroyed after the lock is released, because releasing memory may wait for a device.
    std::list<Retired::Entry> finished;
    std::lock_guard const lock(retired.mutex);
    for (auto& [queue, line] : retired.entries) {
        while (!line.empty()) {
            auto& work = line.front().work;
            auto& to = work.done() ? finished : retired.entries[work.blocker()];
            if (&to == &line)
                break;
            to.splice(to.end(), line, line.begin());
        }
    }
    std::erase_if(retired.entries, [](auto const& entry) { return entry.second.empty(); });
    retired.any = !retired.entries.empty();
}

void release_all() {
    auto& retired = process_wide<Retired>();
    std::list<Retired::Entry> all;
    if (!in_device_callback()) {
        std::lock_guard const lock(retired.mutex);
        for (auto& [queue, line] : retired.entries)
            all.splice(all.end(), line);
    }
    for (auto& [work, object] : all) {
        work.wait();
        // The work may still be pending, because a host task cannot wait for its own queue.
        release_after(std::move(work), std::move(object));
    }
}

} // namespace suri::detail
