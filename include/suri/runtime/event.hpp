#pragma once

#include <suri/runtime/queue.hpp>

namespace suri {

/// A point in a queue's work, of any backend. It never changes: assigning a new one to the same variable does not
/// affect what waits for the old one.
class Event : public detail::Opaque<backend::Handle<backend::EventModel>> {
public:
    using Opaque::Opaque;

    /// An event that is done, and has no time.
    Event() : Opaque({}) {}
};

/// The point that the queue reaches when its present work is done.
template <Backend Acc>
Event record(Queue<Acc> const& queue) {
    return Event(queue.model().record(true));
}

/// Holds the queue's later work back until the event is done. The caller does not wait, unless the queue blocks, or is
/// a GPU's and the event is of another backend.
template <Backend Acc>
void wait_for(Queue<Acc> const& queue, Event const& event) {
    if (auto const& model = detail::state_of(event))
        queue.model().wait_for(model);
}

bool is_done(Event const& event);

/// Returns when the event is done. Throws if a kernel before it has failed.
void wait(Event const& event);

/// Waits for both. They must be of one GPU, or both of CPU backends.
double seconds_between(Event const& start, Event const& end);

} // namespace suri
