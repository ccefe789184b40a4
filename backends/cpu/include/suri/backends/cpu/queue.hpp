#pragma once

#include <suri/backends/cpu/host.hpp>
#include <suri/backends/cpu/thread_loops.hpp>

namespace suri::detail::cpu {

/// This is the queue of all CPU backends. A blocking queue works on the calling thread, and an asynchronous queue on a
/// thread of its own. That thread passes launches and copies to `run`, which spreads them over the workers.
class HostQueue : public backend::QueueModel {
public:
    /// `starts_at_once` says whether `run` never leaves a part of a job until another part has ended.
    HostQueue(QueueKind kind, void (*run)(backend::Job const&), bool (*starts_at_once)());
    ~HostQueue() override;

    /// Queues a launch whose body has this size and alignment.
    virtual void submit(KernelCall& call, std::size_t bytes, std::size_t alignment);

    void copy(Transfer const& transfer) override;
    void enqueue(Shared<backend::HostTask> const& task) override;
    Shared<backend::EventModel> record(bool timed) override;
    void wait_for(Shared<backend::EventModel> const& event) override;
    bool done() override;
    void wait() override;
    void finish() override;

private:
    class TaskQueue;

    TaskQueue* task_queue_;
    void (*run_)(backend::Job const&);
    bool (*starts_at_once_)();
};

/// An event that adds something to an event of a `HostQueue` derives from this, so that both can be timed together.
class WrappedEvent : public backend::EventModel {
public:
    explicit WrappedEvent(Shared<backend::EventModel> const& event) : inner(event) {}

    double seconds_since(EventModel const& start) const final { return inner->seconds_since(start); }

    Shared<backend::EventModel> inner;

protected:
    ~WrappedEvent() = default;
};

/// This type does not depend on the workers, so all backends that differ only in those share a kernel's machine code.
template <bool Checked>
class Queue : public HostQueue {
public:
    using HostQueue::HostQueue;
    static constexpr bool launches_on_extents = true;

    template <int N, class Idx, class Kernel, class... Args>
    void launch(std::string_view label, WorkDiv<4> const& division, Kernel const& kernel, Args const&... args) {
        submit_call<Accelerator<N, Idx, Checked>, false>(*this, label, division, kernel, args...);
    }

    template <int N, class Idx, class Kernel, class... Args>
    void launch_on_extents(std::string_view label, WorkDiv<4> const& division, Kernel const& kernel,
                           Args const&... args) {
        submit_call<Accelerator<N, Idx, Checked>, true>(*this, label, division, kernel, args...);
    }
};

} // namespace suri::detail::cpu
