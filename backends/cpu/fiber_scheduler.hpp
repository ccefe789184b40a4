#pragma once

#include <suri/backends/cpu/block.hpp>
#include <suri/backends/cpu/kernel_error.hpp>

#include <random>
#include <span>
#include <vector>

namespace suri::detail::cpu {

/// Decides which thread of a block runs next. Each thread that is ready runs until it waits or returns. When none is
/// ready, the scheduler completes the warp operations whose lanes have all arrived, and gives the threads that poll
/// another turn. If no thread does either, it completes the block's barrier.
class FiberScheduler {
public:
    static constexpr int no_thread = -1;

    /// On a backend that checks, a seed other than 0 shuffles the threads that become ready together.
    explicit FiberScheduler(KernelCall const& call);
    FiberScheduler(FiberScheduler const&) = delete;
    FiberScheduler& operator=(FiberScheduler const&) = delete;
    ~FiberScheduler() = default;

    /// Begins a block whose threads before `first` have already returned. The other threads become ready.
    void start_block(Index block, int first);

    /// Returns the thread to run next, or `no_thread` once all have returned. Throws if the remaining threads are
    /// deadlocked.
    int next() { return has_ready() || resolve() ? take_ready() : no_thread; }

    bool has_ready() const { return next_ != ready_end_; }
    int next_ready() const { return *next_; }
    int take_ready() { return *next_++; }

    /// Returns a thread that will probably run soon, for prefetching.
    int upcoming() const { return next_[lookahead]; }

    /// Returns whether the last thread taken is the first to have left a barrier.
    bool is_first_after_barrier() const { return next_ == first_after_barrier_; }

    /// Returns the threads that have become ready together, including those that have been taken.
    std::span<int const> round() const { return {ready_.data(), ready_end_}; }

    void wait_at_barrier(int thread, bool predicate) {
        *at_barrier_end_++ = thread;
        votes_ += predicate ? 1 : 0;
    }

    /// A backend that checks also says where the barrier is.
    void set_place(int thread, Where where) { calls_[static_cast<std::size_t>(thread)].where = where; }

    void wait_in_warp(int thread, WarpCall const& warp_call);
    void wait_in_poll(int thread) { polling_.push_back(thread); }

    void retire(int thread) { warp_of(thread).live &= ~bit_of(thread); }

    int live_threads() const;
    int barrier_votes() const { return barrier_votes_; }
    std::uint64_t warp_result(int thread) const { return results_[static_cast<std::size_t>(thread)]; }
    int warp_number(int thread) const { return thread >> warp_shift_; }

private:
    static constexpr int lookahead = 2;

    struct Warp {
        LaneMask live = 0;
        LaneMask waiting = 0;
    };

    bool resolve();
    void resolve_warps();
    void resolve_active_masks();
    void complete(int thread, LaneMask group);
    LaneMask missing_lanes(int thread);
    std::uint64_t result_for(int thread, LaneMask group);
    void check_barrier();
    void shuffle();
    [[noreturn]] void fail_at(int thread, Pieces what) const;

    int warp_size() const { return 1 << warp_shift_; }
    Warp& warp_of(int thread) { return warps_[static_cast<std::size_t>(warp_number(thread))]; }
    int lane_of(int thread) const { return thread & (warp_size() - 1); }
    LaneMask bit_of(int thread) const { return LaneMask{1} << lane_of(thread); }
    WarpCall const& call_of(int thread) const { return calls_[static_cast<std::size_t>(thread)]; }

    // Both lists have room for all threads, and are filled up to their end pointers.
    std::vector<int> ready_;
    std::vector<int> at_barrier_;
    int* next_;
    int* ready_end_;
    int* at_barrier_end_;
    int const* first_after_barrier_ = nullptr;
    int votes_ = 0;
    int barrier_votes_ = 0;
    int warp_shift_;
    std::vector<Warp> warps_;

    KernelCall const& call_;
    bool shuffles_;
    std::minstd_rand random_;
    Index block_ = 0;
    std::vector<int> in_warps_;
    std::vector<int> polling_;
    std::vector<WarpCall> calls_;
    std::vector<std::uint64_t> results_;
};

} // namespace suri::detail::cpu
