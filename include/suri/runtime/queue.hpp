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

} // namespace detail

/// Runs launches, copies and host tasks on one device, in order. Copies of a queue are the same queue, and any thread
/// may use them. Destroying the last copy waits for the work.
template <Backend Acc>
class Queue : public detail::Opaque<detail::Shared<detail::QueueState>> {
public:
    explicit Queue(Device<Acc> const& device, QueueKind kind = Acc::default_queue)
        : Opaque(
              detail::make_queue_state(new typename Acc::Queue(device.index(), kind), Acc::name, device.index(), kind)),
          device_(device) {}

    Device<Acc> device() const { return device_; }
    QueueKind kind() const { return detail::state_of(*this)->kind; }

    /// Returns the backend's implementation of the queue.
    typename Acc::Queue& model() const { return static_cast<typename Acc::Queue&>(*detail::state_of(*this)->model); }

private:
    Device<Acc> device_;
};

/// Unless `kind` says otherwise, a GPU's queue is asynchronous and a CPU's queue is blocking.
template <Backend Acc>
Queue<Acc> make_queue(Device<Acc> const& device = Device<Acc>(), QueueKind kind = Acc::default_queue) {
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
