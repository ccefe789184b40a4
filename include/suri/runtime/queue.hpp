#pragma once

#include <suri/core/shared.hpp>
#include <suri/runtime/device.hpp>

namespace suri {

/// Runs launches and copies on one device, in order, and possibly after the call that submitted them has returned.
/// Copies of a queue are the same queue.
template <Backend Acc>
class Queue {
public:
    explicit Queue(Device<Acc> const& device) : device_(device), model_(std::in_place, device.index()) {}

    Device<Acc> device() const { return device_; }

    /// The backend's own queue.
    typename Acc::Queue& model() const { return *model_; }

private:
    Device<Acc> device_;
    detail::Shared<typename Acc::Queue> model_;
};

template <Backend Acc>
Queue<Acc> make_queue(Device<Acc> const& device = Device<Acc>()) {
    return Queue<Acc>(device);
}

/// Returns when all the queue's work is done. Throws if some of it failed after it was submitted.
template <Backend Acc>
void wait(Queue<Acc> const& queue) {
    queue.model().wait();
}

} // namespace suri
