// This is the part of a backend's queue that does not depend on a kernel's type. Any thread may call any function of
// it.
#pragma once

#include <suri/core/shared.hpp>
#include <suri/core/vec.hpp>

#include <cstddef>

namespace suri {

enum class QueueKind : std::uint8_t {
    blocking,     ///< Work is done when the call that queued it returns.
    asynchronous, ///< The call returns at once.
};

/// Describes a copy of `extents[1] * extents[2] * extents[3]` rows, between any host or device memory. The length of a
/// row, `extents[0]`, and all pitches are in bytes.
struct Transfer {
    std::byte* to = nullptr;
    std::byte const* from = nullptr;
    Vec<4> extents;
    Vec<4> to_pitches;
    Vec<4> from_pitches;
};

namespace backend {

/// A handle shares the ownership of a `T`. `Handle<T>(std::in_place, arguments...)` makes the `T`. A handle converts to
/// a handle of a base class.
template <class T>
using Handle = detail::Shared<T>;

class EventModel {
public:
    /// Returns whether the work before the event has ended, even by failing.
    virtual bool done() const noexcept = 0;
    /// Waits for the event. Throws if the work before it has failed.
    virtual void wait() const = 0;
    /// Returns the time since `start`. Both events are already done. Throws unless they share a clock.
    virtual double seconds_since(EventModel const& start) const = 0;

protected:
    ~EventModel() = default;
};

class HostTask {
public:
    virtual void run() = 0;

protected:
    ~HostTask() = default;
};

/// Runs work in the order of the calls.
class QueueModel {
public:
    QueueModel() = default;
    QueueModel(QueueModel const&) = delete;
    QueueModel& operator=(QueueModel const&) = delete;
    /// Suri calls `finish` before it destroys a queue.
    virtual ~QueueModel();

    virtual void copy(Transfer const& transfer) = 0;
    virtual void enqueue(Handle<HostTask> const& task) = 0;
    /// Returns an event that is done when all earlier work is. The event needs to record its time only if `timed`.
    virtual Handle<EventModel> record(bool timed) = 0;
    /// Later work starts only when the event, which may be of any backend, is done.
    virtual void wait_for(Handle<EventModel> const& event) = 0;
    /// Returns whether all work has ended.
    virtual bool done() = 0;
    /// Returns when all work has ended, and throws the first failure since the last such call.
    virtual void wait() = 0;
    /// Suri calls this instead of `wait` when the last handle of the queue is dropped. One of the queue's own tasks may
    /// be what drops it.
    virtual void finish() { wait(); }
    /// Makes the queue's device the calling thread's current one, before the device's memory is passed to another
    /// library.
    virtual void select_device() {}
    /// Runs the task once to record the kernels that it launches, and queues those `count` times. The task does nothing
    /// else with the queue. A queue that cannot record returns false at once.
    virtual bool replay(HostTask& /*launches*/, Index /*count*/) { return false; }
};

} // namespace backend
} // namespace suri
