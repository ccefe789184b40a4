#include "ordering.hpp"

#include "simulator.hpp"

namespace suri::detail::fibers {

void VectorClock::merge(VectorClock const& other) {
    for (auto const& [queue, count] : other.counts)
        counts[queue] = greater(counts[queue], count);
    std::erase_if(counts, [](auto const& entry) { return entry.second <= entry.first->awaited; });
    follows_task = follows_task || other.follows_task;
    follows_foreign_event = follows_foreign_event || other.follows_foreign_event;
}

void Timeline::report(bool only_warns, std::string const& subject, std::string const& message) {
    if (only_warns && warned.insert(subject).second)
        warn({message});
    if (!only_warns && failure.empty())
        failure = message;
}

std::uint64_t next_tick() {
    return ++simulator().ticks;
}

void append(std::shared_ptr<Operation> const& operation) {
    auto& timeline = *operation->timeline;
    auto& [operations, awaited] = *timeline.own;
    // Nothing refers to these any more, so it does not matter whether the host waits for them.
    for (; !operations.empty() && operations.front().expired(); ++awaited)
        operations.pop_front();
    operations.emplace_back(operation);
    operation->after = timeline.clock;
    operation->number = timeline.clock.counts[timeline.own] = awaited + operations.size();
    operation->submitted = next_tick();
}

void mark_awaited(VectorClock const& clock) {
    auto const tick = next_tick();
    for (auto const& [queue, count] : clock.counts) {
        for (; queue->awaited < count; ++queue->awaited) {
            if (auto const operation = queue->operations.front().lock())
                operation->awaited = tick;
            queue->operations.pop_front();
        }
    }
}

bool precedes(Operation const& earlier, Operation const& later) {
    if (earlier.timeline == later.timeline ||
        earlier.awaited <
            (later.after.follows_task || later.after.follows_foreign_event ? later.started : later.submitted))
        return true;
    auto const known = later.after.counts.find(earlier.timeline->own);
    return known != later.after.counts.end() && known->second >= earlier.number;
}

} // namespace suri::detail::fibers
