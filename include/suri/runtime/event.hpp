#pragma once

#include <suri/runtime/queue.hpp>

namespace suri {

/// An event marks a point in the work of a queue, of any backend. That point never changes, so assigning a new event to
/// the same variable does not affect work that waits for the old one.
class Event : public detail::Opaque<backend::Handle<backend::EventModel>> {
public:
    using Opaque::Opaque;

    /// Makes an event that is already done, and has no time.
    Event() : Opaque({}) {}
};

/// Returns an event that is done when the work submitted to the queue so far is done.
template <Backend Acc>
Event record(Queue<Acc> const& queue) {
    return Event(queue.model().record(true));
}

/// Holds the queue's later work back until the event is done. The caller itself waits only if the queue is blocking, or
/// if it is a GPU's queue and the event comes from another backend.
template <Backend Acc>
void wait_for(Queue<Acc> const& queue, Event const& event) {
    if (auto const& model = detail::state_of(event))
        queue.model().wait_for(model);
}

bool is_done(Event const& event);

/// Returns when the event is done. Throws if a kernel before it has failed.
void wait(Event const& event);

/// Waits for both events, and returns the time between them. Both must come from one GPU, or both from CPU backends.
double seconds_between(Event const& start, Event const& end);

} // namespace suri
