#pragma once

#include "kernel_error.hpp"

#include <random>
#include <vector>

namespace suri::detail::cpu {

/// Decides which thread of a block runs next. Each thread that is ready runs until it waits or returns. When none is
/// ready, the scheduler completes the warp operations whose lanes have all arrived. If no thread waits in a warp
/// operation, it completes the block's barrier. Either makes threads ready again.
class FiberScheduler {
public:
    static constexpr int no_thread = -1;

    /// A seed other than 0 shuffles the threads that become ready together.
    FiberScheduler(KernelCall const& call, std::uint64_t seed);

    /// Begins a block whose threads before `first` have already returned. The other threads become ready.
    void start_block(Index block, int first);

    /// Returns the thread to run next, or `no_thread` once all have returned. Throws if the remaining threads are
    /// deadlocked.
    int next() {
        if (next_ == ready_.size() && !resolve())
            return no_thread;
        return ready_[next_++];
    }

    /// Returns a thread that will run soon, for prefetching, or `no_thread`.
    int upcoming() const { return next_ + 1 < ready_.size() ? ready_[next_ + 1] : no_thread; }

    void wait_at_barrier(int thread, bool predicate, Where where) {
        at_barrier_.push_back(thread);
        votes_ += predicate ? 1 : 0;
        calls_[static_cast<std::size_t>(thread)].where = where;
    }

    void wait_in_warp(int thread, WarpCall const& warp_call);

    void retire(int thread) { warp_of(thread).live &= ~bit_of(thread); }

    int barrier_votes() const { return barrier_votes_; }
    std::uint64_t warp_result(int thread) const { return results_[static_cast<std::size_t>(thread)]; }
    int warp_size() const { return 1 << warp_shift_; }

private:
    struct Warp {
        LaneMask live = 0;
        LaneMask waiting = 0;
    };

    bool resolve();
    void resolve_warps();
    LaneMask missing_lanes(int thread);
    std::uint64_t result_for(int thread);
    void check_barrier();
    void shuffle();
    [[noreturn]] void fail_at(int thread, Pieces what) const;

    Warp& warp_of(int thread) { return warps_[static_cast<std::size_t>(thread >> warp_shift_)]; }
    int lane_of(int thread) const { return thread & (warp_size() - 1); }
    LaneMask bit_of(int thread) const { return LaneMask{1} << lane_of(thread); }
    WarpCall const& call_of(int thread) const { return calls_[static_cast<std::size_t>(thread)]; }

    KernelCall const& call_;
    int warp_shift_;
    bool shuffles_;
    std::minstd_rand random_;
    Index block_ = 0;

    std::vector<int> ready_;
    std::size_t next_ = 0;
    std::vector<int> at_barrier_;
    int votes_ = 0;
    int barrier_votes_ = 0;
    std::vector<int> in_warps_;
    std::vector<Warp> warps_;
    std::vector<WarpCall> calls_;
    std::vector<std::uint64_t> results_;
};

} // namespace suri::detail::cpu
