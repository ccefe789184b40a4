// These types record what a GPU would guarantee about the order of work: a queue runs in order, an event orders two
// queues, and whatever the host has waited for comes before all that it does later. Callers hold the simulator's lock.
#pragma once

#include <suri/runtime/queue_model.hpp>

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace suri::detail::fibers {

struct Operation;

/// Holds the operations of one queue that the host has not waited for yet, oldest first.
struct Unawaited {
    std::deque<std::weak_ptr<Operation>> operations;
    std::uint64_t awaited = 0; ///< This many earlier operations have been removed.
};

/// A vector clock says how many of each queue's operations come before some point.
struct VectorClock {
    void merge(VectorClock const& other);

    std::map<std::shared_ptr<Unawaited>, std::uint64_t> counts;
    // A host task, and an event of another backend, may wait for anything that the host does.
    bool follows_task = false;
    bool follows_foreign_event = false;
};

/// Holds a queue's place in the order of all work.
struct Timeline {
    /// Makes the message the queue's failure, or only prints it, once for each `subject`.
    void report(bool only_warns, std::string const& subject, std::string const& message);

    int device;
    QueueKind kind;
    bool is_default;
    std::shared_ptr<Unawaited> own = std::make_shared<Unawaited>();
    VectorClock clock{};
    std::string failure{}; ///< The next `wait` throws this, unless it is empty.
    std::set<std::string> warned{};
    std::recursive_mutex submitting{}; ///< This is taken before the simulator's lock.

    /// Returns the end of a message about a missing event or wait.
    std::string_view hint() const {
        return is_default ? " (a queue from make_queue is blocking on AccFibers, but asynchronous on a GPU)" : "";
    }

    bool is_asynchronous_on_a_gpu() const { return is_default || kind == QueueKind::asynchronous; }
};

/// Returns a number greater than any that it has returned before.
std::uint64_t next_tick();

/// Makes the operation the next of its queue.
void append(std::shared_ptr<Operation> const& operation);

/// Records that the host has waited for all the work before the clock.
void mark_awaited(VectorClock const& clock);

/// Returns whether `earlier`, which has run, is sure to end before `later` starts on a GPU too.
bool precedes(Operation const& earlier, Operation const& later);

} // namespace suri::detail::fibers
