#include <suri/runtime/event.hpp>

namespace suri {

bool is_done(Event const& event) {
    auto const& model = detail::state_of(event);
    return !model || model->done();
}

void wait(Event const& event) {
    if (auto const& model = detail::state_of(event))
        model->wait();
}

double seconds_between(Event const& start, Event const& end) {
    if (!detail::state_of(start) || !detail::state_of(end))
        detail::fail({"seconds_between: an event was never recorded; get it from record(queue)"});
    wait(start);
    wait(end);
    return detail::state_of(end)->seconds_since(*detail::state_of(start));
}

} // namespace suri
