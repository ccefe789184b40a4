// The part of a backend's queue that does not depend on a kernel's type. Any thread may call any of it.
#pragma once

#include <suri/core/shared.hpp>
#include <suri/core/vec.hpp>

#include <cstddef>

namespace suri {

enum class QueueKind : std::uint8_t {
    blocking,     ///< Work is done when the call that queued it returns.
    asynchronous, ///< The call returns at once.
};

/// A copy of `extents[1] * extents[2] * extents[3]` rows, between any host or device memory. All is in bytes.
struct Transfer {
    std::byte* to = nullptr;
    std::byte const* from = nullptr;
    Vec<4> extents;
    Vec<4> to_pitches;
    Vec<4> from_pitches;
};

namespace backend {

/// Shared ownership. `Handle<T>(std::in_place, arguments...)` makes a `T`, and converts to a handle of its base.
template <class T>
using Handle = detail::Shared<T>;

class EventModel {
public:
    /// Also true if the work before it has failed.
    virtual bool done() const noexcept = 0;
    /// Throws if the work before it has failed.
    virtual void wait() const = 0;
    /// Both are done. Throws unless they share a clock.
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
    /// Comes after `finish`.
    virtual ~QueueModel();

    virtual void copy(Transfer const& transfer) = 0;
    virtual void enqueue(Handle<HostTask> const& task) = 0;
    /// An event that is done when all earlier work is. It needs a time only if `timed`.
    virtual Handle<EventModel> record(bool timed) = 0;
    /// Later work starts only when the event, which may be of any backend, is done.
    virtual void wait_for(Handle<EventModel> const& event) = 0;
    /// Whether all work has ended.
    virtual bool done() = 0;
    /// Returns when all work has ended, and throws the first failure since the last such call.
    virtual void wait() = 0;
    /// As `wait`, when the last handle is dropped, which one of the queue's own tasks may do.
    virtual void finish() { wait(); }
    /// Makes its device the calling thread's current one, for a library that is given the device's memory.
    virtual void select_device() {}
};

} // namespace backend
} // namespace suri
