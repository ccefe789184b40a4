#pragma once

#include <suri/core/opaque.hpp>
#include <suri/runtime/device.hpp>

namespace suri {
namespace detail {

class WeakQueue;

/// All copies of a queue share this state. Its destructor waits for the queue's work.
struct QueueState {
    QueueState(backend::QueueModel* owned, std::string_view backend_name, int index, QueueKind its_kind);
    QueueState(QueueState const&) = delete;
    QueueState& operator=(QueueState const&) = delete;
    ~QueueState();

    backend::QueueModel* model;
    std::string_view backend;
    int device;
    QueueKind kind;
    Shared<WeakQueue> weak_queue; ///< It is null for a blocking queue, which never has work pending.
};

Shared<QueueState> make_queue_state(backend::QueueModel* owned, std::string_view backend, int device, QueueKind kind);

void wait(QueueState const& queue);

/// Waits for the work that the device's asynchronous queues have now.
void wait_for_queues(std::string_view backend, int device);

} // namespace detail

/// Runs launches, copies and host tasks on one device, in order. Copies of a queue are the same queue, and any thread
/// may use them. Destroying the last copy waits for the work.
template <Backend Acc>
class Queue : public detail::Opaque<detail::Shared<detail::QueueState>> {
public:
    explicit Queue(Device<Acc> const& device) : Queue(device, Acc::default_queue, default_model(device.index())) {}
    explicit Queue(Device<Acc> const& device, QueueKind kind)
        : Queue(device, kind, new typename Acc::Queue(device.index(), kind)) {}

    Device<Acc> device() const { return device_; }
    QueueKind kind() const { return detail::state_of(*this)->kind; }

    /// Returns the backend's implementation of the queue.
    typename Acc::Queue& model() const { return static_cast<typename Acc::Queue&>(*detail::state_of(*this)->model); }

private:
    Queue(Device<Acc> const& device, QueueKind kind, backend::QueueModel* owned)
        : Opaque(detail::make_queue_state(owned, Acc::name, device.index(), kind)), device_(device) {}

    static backend::QueueModel* default_model(int device) {
        if constexpr (std::constructible_from<typename Acc::Queue, int>)
            return new typename Acc::Queue(device);
        else
            return new typename Acc::Queue(device, Acc::default_queue);
    }

    Device<Acc> device_;
};

/// A GPU's queue is asynchronous, and a CPU's queue is blocking.
template <Backend Acc>
Queue<Acc> make_queue(Device<Acc> const& device = Device<Acc>()) {
    return Queue<Acc>(device);
}

template <Backend Acc>
Queue<Acc> make_queue(Device<Acc> const& device, QueueKind kind) {
    return Queue<Acc>(device, kind);
}

template <Backend Acc>
Queue<Acc> make_queue(QueueKind kind) {
    return Queue<Acc>(Device<Acc>(), kind);
}

/// Returns when all the queue's work is done. If some of the work failed after it was submitted, throws the first such
/// failure.
template <Backend Acc>
void wait(Queue<Acc> const& queue) {
    detail::wait(*detail::state_of(queue));
}

/// Returns when all the work that the device's queues have now is done. If some of it has failed, this throws, and so
/// does the next `wait` for that queue.
template <Backend Acc>
void wait(Device<Acc> const& device) {
    detail::wait_for_queues(Acc::name, device.index());
    if constexpr (requires { Acc::wait_for_device(0); })
        Acc::wait_for_device(device.index());
}

/// Returns whether all the queue's work has ended.
template <Backend Acc>
bool is_done(Queue<Acc> const& queue) {
    return queue.model().done();
}

/// Returns a GPU queue's stream, for the vendor's libraries. What they submit to it runs in order with Suri's work.
template <Backend Acc>
auto native_handle(Queue<Acc> const& queue) -> decltype(queue.model().native_handle()) {
    return queue.model().native_handle();
}

} // namespace suri
