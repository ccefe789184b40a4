#pragma once

#include "fiber.hpp"
#include "fiber_scheduler.hpp"
#include <suri/backends/cpu/faults.hpp>
#include <suri/backends/cpu/shared_arena.hpp>

#include <deque>

namespace suri::detail::cpu {

/// Runs the threads of one block at a time on fibers, in the order that the `FiberScheduler` gives. A thread that waits
/// keeps its fiber, and switches straight to the next thread's fiber. A fiber whose thread has returned goes on to run
/// another thread.
///
/// The first thread to wait stays on the worker's own stack, the worker's fiber, and the last thread to return switches
/// back there. After a failure, the waiting threads are resumed only to unwind them, and the worker's fiber rethrows
/// the failure.
class BlockExecutor {
public:
    explicit BlockExecutor(BlockContext& context);
    BlockExecutor(BlockExecutor const&) = delete;
    BlockExecutor& operator=(BlockExecutor const&) = delete;
    ~BlockExecutor();

    /// Runs these blocks with every thread on a stack from the pool, so that any fault of the kernel can be reported.
    void run_checked(Index first, Index last);

    int sync_block(Index block, int thread, bool predicate, Where where);
    std::uint64_t sync_warp(Caller caller, WarpCall const& warp_call);

    /// If the thread that has ended ran on the worker's fiber, runs the rest of its block.
    void end_thread();

    /// Records the exception that the running thread has thrown. It must be called in a catch block.
    void record_failure();

    void* checked_shared(void const* key, Index bytes, Index alignment);

private:
    /// Hides memory accesses from TSan until the end of the scope, or with `hide` false, shows them. All threads change
    /// the executor's own state, and TSan, which treats them as concurrent, would report that as a race.
    class TsanScope;

    static void fiber_main(void* data);
    static void on_fault(void* data, void const* address);

    bool join_block(Caller caller);
    void run_thread();
    void yield();
    void switch_to(Fiber& fiber);
    Fiber& next_fiber();
    Fiber& idle_fiber();
    void run_rest();
    void release_running();

    BlockContext& context_;
    std::uint64_t seed_;
    /// This is true under TSan on a backend that checks. Each thread then has a fiber of its own.
    bool detects_races_;
    FiberScheduler scheduler_;
    SharedArena arena_;
    BorrowedStacks stacks_;
    FaultScope fault_scope_;

    Fiber worker_fiber_;
    std::deque<Fiber> fibers_;
    std::vector<Fiber*> idle_;
    std::vector<Fiber*> fiber_of_; ///< It is null for a thread that has not started, or has ended.
    Fiber* running_ = &worker_fiber_;
    Caller current_{};
    bool in_block_ = false;
    bool closing_ = false;

    std::exception_ptr failure_;
    bool failed_ = false;
    struct Fault {
        Caller caller;
        void const* address;
        bool overflow;
    } fault_{};

    // TSan is told of synchronisation by releasing and acquiring these addresses.
    char block_start_ = 0;
    char block_end_ = 0;
    char barriers_[2]{};
    char warp_barriers_[32]{};
    std::vector<std::uint8_t> barriers_passed_;
};

} // namespace suri::detail::cpu
