#pragma once

#include "fiber.hpp"
#include "fiber_scheduler.hpp"
#include "race_detector.hpp"
#include "shared_arena.hpp"
#include "worker.hpp"
#include <suri/backends/cpu/faults.hpp>

#include <deque>

namespace suri::detail::cpu {

/// Runs the threads of one block at a time on fibers, in the order that the `FiberScheduler` gives. A thread that waits
/// keeps its fiber, and switches straight to the next thread's fiber. A fiber whose thread has returned goes on to run
/// another thread.
///
/// The first thread to wait stays on the worker's own stack, the worker's fiber, and the last thread to return switches
/// back there. After a failure, the waiting threads are resumed only to unwind them, and the worker's fiber rethrows
/// the failure.
///
/// All threads change the executor's state. TSan would report that as a race, so those accesses are hidden from it.
class BlockExecutor {
public:
    explicit BlockExecutor(BlockContext& context);
    BlockExecutor(BlockExecutor const&) = delete;
    BlockExecutor& operator=(BlockExecutor const&) = delete;
    ~BlockExecutor();

    /// Runs one block with every thread on a stack from the pool, so that any fault of the kernel can be
    /// reported.
    void run_checked_block(ThreadRange const& block);

    /// The worker's fiber calls this when the kernel has returned. If its thread has waited, this runs the rest of the
    /// block.
    void finish_block();

    // Most barriers and ends of threads only have to switch to a thread that is ready. The quick forms do just that,
    // and end in the switch, so that the other fiber resumes right in its kernel.
    bool can_switch_quickly() const {
        return switches_quickly_ && scheduler_.has_ready() && !scheduler_.is_first_after_barrier() &&
               (idle_ != nullptr || fiber_of(scheduler_.next_ready()) != nullptr);
    }

    bool sync_block_quickly(int thread, bool predicate) {
        scheduler_.wait_at_barrier(thread, predicate);
        return switch_quickly();
    }

    bool can_end_quickly() const { return switches_quickly_ && scheduler_.has_ready() && running_ != &worker_fiber_; }

    bool end_thread_quickly() {
        release_running();
        running_->next = std::exchange(idle_, running_);
        return switch_quickly();
    }

    /// While a block's threads only go from barrier to barrier, they keep their order, and need no scheduler. So if all
    /// of them have just left a barrier, this links their fibers into a ring, and returns true. Anything but a plain
    /// barrier ends the ring.
    bool form_ring();

    void sync_block(Caller caller, bool predicate, Where where);
    std::uint64_t sync_warp(Caller caller, WarpCall const& warp_call);

    /// `state` is a hash of the thread's registers, and of its stack up to `top_of_stack`.
    int poll(Caller caller, Poll const& poll, std::uint64_t state);
    void const* top_of_stack() const;

    /// Records the exception that the running thread has thrown. It must be called in a catch block.
    void record_failure();

    void* checked_shared(void const* key, Index bytes, Index alignment);
    void check_atomic(Caller caller, AtomicAccess const& access);
    void check_fence();
    void note_questions(bool position, bool share);

private:
    static void fiber_main(void* data);
    static void on_fault(void* data, void const* address);

    Fiber*& fiber_of(int thread) { return fiber_of_[static_cast<std::size_t>(thread)]; }
    Fiber* fiber_of(int thread) const { return fiber_of_[static_cast<std::size_t>(thread)]; }

    bool switch_quickly() {
        if (Fiber const* const upcoming = fiber_of(scheduler_.upcoming()))
            upcoming->prefetch();
        thread_ = scheduler_.take_ready();
        Fiber* next = fiber_of(thread_);
        if (next == nullptr) {
            next = fiber_of(thread_) = std::exchange(idle_, idle_->next);
            if (idle_ != nullptr && idle_->next != nullptr)
                idle_->next->prefetch();
            assign_thread();
        }
        return next == running_ || std::exchange(running_, next)->switch_quickly(*next);
    }

    /// Tells the fiber that runs next which thread to start.
    void assign_thread() {
        context_.range.first_thread = thread_;
        context_.last_thread = thread_ + 1;
    }

    void release_running() {
        scheduler_.retire(thread_);
        fiber_of(thread_) = nullptr;
    }

    Caller current() const { return {context_.range.first, thread_}; }
    void start_block(int first_thread);
    bool join_block(Caller caller);
    void leave_ring();
    void run_thread();
    void yield();
    void switch_to(Fiber& fiber);
    Fiber& next_fiber();
    Fiber*& idle_list(int thread);
    void run_rest();
    void fail_block();

    BlockContext& context_;
    bool switches_quickly_ = false;
    int thread_ = 0;
    Fiber* running_ = &worker_fiber_;
    Fiber* idle_ = nullptr;
    std::vector<Fiber*> fiber_of_; ///< It is null for a thread that has not started, or has ended.
    FiberScheduler scheduler_;

    Checker* checker_;
    bool has_quick_fibers_;
    RaceDetector races_;
    std::vector<SharedArena> arenas_; ///< Each of the detector's groups has one.
    BorrowedStacks stacks_;
    FaultScope fault_scope_;
    Fiber worker_fiber_;
    std::deque<Fiber> fibers_;
    /// A fiber keeps its context of the detector, so each context has a list in place of `idle_`.
    std::vector<Fiber*> idle_in_context_;
    BlockProgress progress_;
    bool in_block_ = false;
    bool closing_ = false;

    std::exception_ptr failure_;
    bool failed_ = false;
    struct Fault {
        Caller caller;
        void const* address;
        bool overflow;
    } fault_{};
};

} // namespace suri::detail::cpu
