#pragma once

#include "fiber.hpp"
#include "roster.hpp"
#include <suri/backends/cpu/faults.hpp>
#include <suri/backends/cpu/shared_arena.hpp>

#include <deque>

namespace suri::detail::cpu {

/// Runs the threads of one block at a time on fibers, in the roster's order. A thread that waits keeps its fiber and
/// switches straight to the next thread's; a fiber whose thread returns goes on to start another.
///
/// The first thread to wait stays on the worker's own stack, its home, and the last to return switches back there.
/// After a failure, threads that wait are resumed only to unwind, and home rethrows it.
class Team {
public:
    explicit Team(Context& context);
    Team(Team const&) = delete;
    Team& operator=(Team const&) = delete;
    ~Team();

    /// Runs these blocks with no thread at home, so that any fault of the kernel's can be reported.
    void run_checked(Index first, Index last);

    int sync_block(Index block, int thread, bool predicate, Where where);
    std::uint64_t sync_warp(Caller caller, WarpCall const& part);

    /// For the thread at home, runs the rest of its block.
    void end_thread();

    /// In a handler: the running thread has thrown.
    void record_failure();

    void* checked_shared(void const* key, Index bytes, Index alignment);

private:
    /// While it lasts, TSan does not see the team's own state, which threads that it takes as concurrent all change.
    class Backstage;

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

    Context& context_;
    std::uint64_t seed_;
    bool finds_races_; ///< under TSan, where the backend checks: each thread then has a fiber of its own
    Roster roster_;
    SharedArena arena_;
    Stacks stacks_;
    FaultScope fault_scope_;

    Fiber home_;
    std::deque<Fiber> fibers_;
    std::vector<Fiber*> idle_;
    std::vector<Fiber*> fiber_of_; ///< for each thread that has started and not ended
    Fiber* running_ = &home_;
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

    // Addresses by which TSan learns what is ordered.
    char block_start_ = 0;
    char block_end_ = 0;
    char barriers_[2]{};
    char warp_barriers_[32]{};
    std::vector<std::uint8_t> barriers_passed_;
};

} // namespace suri::detail::cpu
