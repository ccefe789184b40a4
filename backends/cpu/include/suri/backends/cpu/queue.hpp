#pragma once

#include <suri/backends/cpu/accelerator.hpp>
#include <suri/backends/cpu/host.hpp>

namespace suri::detail::cpu {

/// This is the queue of all CPU backends. A blocking queue works on the calling thread, and an asynchronous queue on a
/// thread of its own. That thread passes launches and copies to `run`, which spreads them over the workers.
class HostQueue : public backend::QueueModel {
public:
    HostQueue(QueueKind kind, void (*run)(backend::Job const&), Checks const* checks = nullptr);
    ~HostQueue() override;

    /// Queues a launch. `body` must be trivially copyable.
    void submit(std::string_view label, WorkDiv<4> const& division, int rank, RunThreads run, void const* body,
                std::size_t bytes, std::size_t alignment);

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
    Checks const* checks_;
};

template <class A, class Body>
void run_threads(void const* data, ThreadRange const& range, BlockContext& context) {
    using Position = Vec<A::rank, typename A::Index>;
    // These are local copies, so that the compiler knows that no store of the kernel changes them.
    auto body = *static_cast<Body const*>(data);
    WorkDiv<A::rank> division = with_rank<A::rank>(context.call.division);
    auto [first, last, first_thread, threads] = range;
    Position const start(unflatten(first_thread, division.threads));
    bool waited = false;
    A acc{division, Position(unflatten(first, division.blocks)), start, {first, 0}, &context, &waited};
    for (; acc.caller.block < last; ++acc.caller.block, advance(acc.block, acc.blocks())) {
        acc.thread = start;
        acc.caller.thread = first_thread;
        do
            body(std::as_const(acc));
        while (!waited && ++acc.caller.thread < first_thread + threads && advance(acc.thread, acc.threads()));
        if (waited)
            context.end_thread();
        waited = false;
    }
}

/// This type does not depend on the workers, so all backends that differ only in those share a kernel's machine code.
template <bool Checked>
class Queue : public HostQueue {
public:
    using HostQueue::HostQueue;

    template <int N, class Idx, class Kernel, class... Args>
    void launch(std::string_view label, WorkDiv<4> const& division, Kernel const& kernel, Args const&... args) {
        using A = Accelerator<N, Idx, Checked>;
        auto const body = [=](A const& acc) SURI_ALWAYS_INLINE { kernel(acc, args...); };
        submit(label, division, N, &run_threads<A, decltype(body)>, &body, sizeof body, alignof(decltype(body)));
    }
};

} // namespace suri::detail::cpu
