#include "fiber_scheduler.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace suri::detail::cpu {
namespace {

char const* name_of(WarpCall::Kind kind) {
    return kind == WarpCall::Kind::shuffle ? "shuffle" : kind == WarpCall::Kind::ballot ? "warp vote" : "sync_warp";
}

bool same_place(Where a, Where b) {
    return a.line == b.line && (a.file == b.file || std::strcmp(a.file, b.file) == 0);
}

} // namespace

FiberScheduler::FiberScheduler(KernelCall const& call, std::uint64_t seed)
    : call_(call), warp_shift_(call.checks != nullptr && call.checks->warp_size == 64 ? 6 : 5), shuffles_(seed != 0),
      random_(static_cast<std::uint32_t>(seed * 0x9E3779B97F4A7C15 >> 32U)),
      warps_(static_cast<std::size_t>(ceil_div(call.threads, warp_size()))),
      calls_(static_cast<std::size_t>(call.threads), WarpCall{}), results_(calls_.size()) {
    for (auto* const list : {&ready_, &at_barrier_, &in_warps_})
        list->reserve(calls_.size());
}

void FiberScheduler::start_block(Index block, int first) {
    block_ = block;
    ready_.resize(static_cast<std::size_t>(call_.threads - first));
    std::iota(ready_.begin(), ready_.end(), first);
    for (int const thread : ready_)
        warp_of(thread).live |= bit_of(thread);
    next_ = 0;
    shuffle();
}

void FiberScheduler::wait_in_warp(int thread, WarpCall const& warp_call) {
    if ((warp_call.mask & bit_of(thread)) == 0)
        fail_at(thread, {"lane ", lane_of(thread), " calls the ", name_of(warp_call.kind), " at ",
                         text_of(warp_call.where), ", but is not in its mask"});
    calls_[static_cast<std::size_t>(thread)] = warp_call;
    warp_of(thread).waiting |= bit_of(thread);
    in_warps_.push_back(thread);
}

bool FiberScheduler::resolve() {
    ready_.clear();
    next_ = 0;
    if (!in_warps_.empty()) {
        resolve_warps();
    } else if (!at_barrier_.empty()) {
        if (call_.checks != nullptr)
            check_barrier();
        ready_.swap(at_barrier_);
        barrier_votes_ = std::exchange(votes_, 0);
    }
    shuffle();
    return !ready_.empty();
}

/// Returns the lanes in the thread's mask that have neither returned nor made the same call as the thread.
LaneMask FiberScheduler::missing_lanes(int thread) {
    auto const& own = call_of(thread);
    auto const& warp = warp_of(thread);
    LaneMask missing = own.mask & warp.live;
    for (LaneMask rest = missing & warp.waiting; rest != 0; rest &= rest - 1) {
        int const other = thread - lane_of(thread) + std::countr_zero(rest);
        auto const& theirs = call_of(other);
        // A backend that checks also requires the same source line, because a GPU that runs its lanes in lockstep does
        // not join calls from two branches.
        if (theirs.kind == own.kind && ((theirs.mask ^ own.mask) & warp.live) == 0 &&
            (call_.checks == nullptr || same_place(theirs.where, own.where)))
            missing &= ~bit_of(other);
    }
    return missing;
}

std::uint64_t FiberScheduler::result_for(int thread) {
    auto const& own = call_of(thread);
    LaneMask const group = own.mask & warp_of(thread).live;
    int const first = thread - lane_of(thread);
    if (own.kind == WarpCall::Kind::ballot) {
        LaneMask votes = 0;
        for (LaneMask rest = group; rest != 0; rest &= rest - 1)
            votes |= call_of(first + std::countr_zero(rest)).value << std::countr_zero(rest);
        return votes;
    }
    if (own.kind == WarpCall::Kind::shuffle && (group & bit_of(own.source)) != 0)
        return call_of(first + own.source).value;
    if (own.kind == WarpCall::Kind::shuffle && call_.checks != nullptr)
        fail_at(thread, {"the shuffle at ", text_of(own.where), " reads lane ", own.source, ", which ",
                         first + own.source >= call_.threads    ? "lies beyond the end of the block"
                         : (own.mask & bit_of(own.source)) == 0 ? "is not in its mask"
                                                                : "has returned from the kernel"});
    return own.value;
}

void FiberScheduler::resolve_warps() {
    for (int const thread : in_warps_) {
        auto& warp = warp_of(thread);
        if ((warp.waiting & bit_of(thread)) == 0 || missing_lanes(thread) != 0)
            continue;
        LaneMask const group = call_of(thread).mask & warp.live;
        for (LaneMask rest = group; rest != 0; rest &= rest - 1) {
            int const member = thread - lane_of(thread) + std::countr_zero(rest);
            bool const as_before = rest != group && call_of(member).kind == WarpCall::Kind::ballot;
            results_[static_cast<std::size_t>(member)] = as_before ? warp_result(ready_.back()) : result_for(member);
            ready_.push_back(member);
        }
        warp.waiting &= ~group;
    }
    if (ready_.empty()) {
        int const thread = *std::ranges::min_element(in_warps_);
        fail_at(thread, {"the ", name_of(call_of(thread).kind), " at ", text_of(call_of(thread).where),
                         " waits for lane ", std::countr_zero(missing_lanes(thread)),
                         ", which waits elsewhere; all lanes in the mask must make the same call"});
    }
    std::erase_if(in_warps_, [&](int thread) { return (warp_of(thread).waiting & bit_of(thread)) == 0; });
}

void FiberScheduler::check_barrier() {
    int const first = *std::ranges::min_element(at_barrier_);
    Where const where = call_of(first).where;
    for (int thread = 0; thread < call_.threads; ++thread) {
        bool const returned = (warp_of(thread).live & bit_of(thread)) == 0;
        if (returned || !same_place(call_of(thread).where, where))
            fail_at(thread,
                    {"divergent barrier: it ", returned ? "has returned" : "waits at " + text_of(call_of(thread).where),
                     ", while ", thread_name(call_, first), " waits at ", text_of(where),
                     "; all threads of a block must reach the same sync_block"});
    }
}

// std::shuffle would give a different order with each standard library.
void FiberScheduler::shuffle() {
    for (std::size_t left = shuffles_ ? ready_.size() : 0; left > 1; --left)
        std::swap(ready_[left - 1], ready_[random_() % left]);
}

void FiberScheduler::fail_at(int thread, Pieces what) const {
    throw KernelError(call_, {block_, thread}, join(what));
}

} // namespace suri::detail::cpu
