#pragma once

#include <suri/core/opaque.hpp>
#include <suri/runtime/device.hpp>

namespace suri {
namespace detail {

class Timeline;

/// What the copies of a queue share. It ends with the last of them, after its work.
struct QueueState {
    QueueState(backend::QueueModel* owned, std::string_view backend_name, int index, QueueKind its_kind);
    QueueState(QueueState const&) = delete;
    QueueState& operator=(QueueState const&) = delete;
    ~QueueState();

    backend::QueueModel* model;
    std::string_view backend;
    int device;
    QueueKind kind;
    Shared<Timeline> timeline; ///< null on a blocking queue, whose work nothing can outlive
};

Shared<QueueState> make_queue_state(backend::QueueModel* owned, std::string_view backend, int device, QueueKind kind);

void wait(QueueState const& queue);

} // namespace detail

/// Runs launches, copies and host tasks on one device, in order. Copies of a queue are the same queue, and any thread
/// may use them. Dropping the last of them waits for the work.
template <Backend Acc>
class Queue : public detail::Opaque<detail::Shared<detail::QueueState>> {
public:
    explicit Queue(Device<Acc> const& device, QueueKind kind = Acc::default_queue)
        : Opaque(
              detail::make_queue_state(new typename Acc::Queue(device.index(), kind), Acc::name, device.index(), kind)),
          device_(device) {}

    Device<Acc> device() const { return device_; }
    QueueKind kind() const { return detail::state_of(*this)->kind; }

    /// The backend's own queue.
    typename Acc::Queue& model() const { return static_cast<typename Acc::Queue&>(*detail::state_of(*this)->model); }

private:
    Device<Acc> device_;
};

/// Unless `kind` says otherwise, a GPU's queue is asynchronous and a CPU's blocks.
template <Backend Acc>
Queue<Acc> make_queue(Device<Acc> const& device = Device<Acc>(), QueueKind kind = Acc::default_queue) {
    return Queue<Acc>(device, kind);
}

template <Backend Acc>
Queue<Acc> make_queue(QueueKind kind) {
    return Queue<Acc>(Device<Acc>(), kind);
}

/// Returns when all the queue's work is done. Throws the first failure that came after its work was submitted.
template <Backend Acc>
void wait(Queue<Acc> const& queue) {
    detail::wait(*detail::state_of(queue));
}

/// Whether all the queue's work has ended.
template <Backend Acc>
bool is_done(Queue<Acc> const& queue) {
    return queue.model().done();
}

/// A GPU queue's stream, for the vendor's libraries. What they queue on it is ordered with our work.
template <Backend Acc>
auto native_handle(Queue<Acc> const& queue) -> decltype(queue.model().native_handle()) {
    return queue.model().native_handle();
}

} // namespace suri
