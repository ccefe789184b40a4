#include "fiber_scheduler.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace suri::detail::cpu {
namespace {

char const* name_of(WarpCall::Kind kind) {
    constexpr char const* names[] = {"sync_warp", "warp vote", "shuffle", "warp_match_any", "active_mask"};
    return names[static_cast<std::size_t>(kind)];
}

bool same_place(Where a, Where b) {
    return a.line == b.line && (a.file == b.file || std::strcmp(a.file, b.file) == 0);
}

} // namespace

FiberScheduler::FiberScheduler(KernelCall const& call)
    : ready_(static_cast<std::size_t>(call.threads + lookahead + 1)), at_barrier_(ready_.size()), next_(ready_.data()),
      ready_end_(next_), at_barrier_end_(at_barrier_.data()),
      warp_shift_(call.checker != nullptr && call.checker->warp_size == 64 ? 6 : 5),
      warps_(static_cast<std::size_t>(ceil_div(call.threads, warp_size()))), call_(call),
      shuffles_(call.checker != nullptr && call.checker->seed != 0),
      random_(shuffles_ ? static_cast<std::uint32_t>(call.checker->seed * 0x9E3779B97F4A7C15 >> 32U) : 0),
      calls_(static_cast<std::size_t>(call.threads), WarpCall{}), results_(calls_.size()) {}

void FiberScheduler::start_block(Index block, int first) {
    block_ = block;
    first_after_barrier_ = nullptr;
    next_ = ready_.data();
    ready_end_ = next_ + (call_.threads - first);
    std::iota(next_, ready_end_, first);
    for (int thread = first; thread < call_.threads;) {
        int const lanes = lesser(warp_size() - lane_of(thread), call_.threads - thread);
        warp_of(thread).live = all_lanes >> (64 - lanes) << lane_of(thread);
        thread += lanes;
    }
    shuffle();
}

int FiberScheduler::live_threads() const {
    int count = 0;
    for (auto const& warp : warps_)
        count += std::popcount(warp.live);
    return count;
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
    next_ = ready_end_ = ready_.data();
    first_after_barrier_ = nullptr;
    if (!in_warps_.empty() || !polling_.empty()) {
        resolve_warps();
        ready_end_ = std::ranges::copy(polling_, ready_end_).out;
        polling_.clear();
    } else if (at_barrier_end_ != at_barrier_.data()) {
        if (call_.checker != nullptr)
            check_barrier();
        ready_.swap(at_barrier_);
        next_ = ready_.data();
        ready_end_ = std::exchange(at_barrier_end_, at_barrier_.data());
        first_after_barrier_ = next_ + 1;
        barrier_votes_ = std::exchange(votes_, 0);
    }
    shuffle();
    return has_ready();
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
            (call_.checker == nullptr || same_place(theirs.where, own.where)))
            missing &= ~bit_of(other);
    }
    return missing;
}

std::uint64_t FiberScheduler::result_for(int thread, LaneMask group) {
    auto const& own = call_of(thread);
    int const first = thread - lane_of(thread);
    if (own.kind == WarpCall::Kind::active_mask)
        return group;
    if (own.kind == WarpCall::Kind::ballot || own.kind == WarpCall::Kind::match) {
        std::uint64_t const wanted = own.kind == WarpCall::Kind::ballot ? 1 : own.value;
        LaneMask lanes = 0;
        for (LaneMask rest = group; rest != 0; rest &= rest - 1)
            lanes |= LaneMask{call_of(first + std::countr_zero(rest)).value == wanted} << std::countr_zero(rest);
        return lanes;
    }
    if (own.kind == WarpCall::Kind::shuffle && (group & bit_of(own.source)) != 0)
        return call_of(first + own.source).value;
    if (own.kind == WarpCall::Kind::shuffle && call_.checker != nullptr)
        fail_at(thread, {"the shuffle at ", text_of(own.where), " reads lane ", own.source, ", which ",
                         first + own.source >= call_.threads    ? "lies beyond the end of the block"
                         : (own.mask & bit_of(own.source)) == 0 ? "is not in its mask"
                                                                : "has returned from the kernel",
                         "; that lane must make the call too, also if it is part of a reduction or scan"});
    return own.value;
}

/// Gives results to a group of lanes in the thread's warp, and makes them ready.
void FiberScheduler::complete(int thread, LaneMask group) {
    for (LaneMask rest = group; rest != 0; rest &= rest - 1) {
        int const member = thread - lane_of(thread) + std::countr_zero(rest);
        bool const as_before = rest != group && call_of(member).kind == WarpCall::Kind::ballot;
        results_[static_cast<std::size_t>(member)] =
            as_before ? warp_result(ready_end_[-1]) : result_for(member, group);
        *ready_end_++ = member;
    }
    warp_of(thread).waiting &= ~group;
}

/// In each warp, completes the `active_mask` that comes first in the source. Lanes at a later one keep waiting, because
/// the others may still join them there.
void FiberScheduler::resolve_active_masks() {
    for (int first = 0; first < call_.threads; first += warp_size()) {
        LaneMask group = 0;
        Where place;
        for (LaneMask rest = warp_of(first).waiting; rest != 0; rest &= rest - 1) {
            int const thread = first + std::countr_zero(rest);
            auto const& own = call_of(thread);
            if (own.kind != WarpCall::Kind::active_mask)
                continue;
            if (group == 0 || own.where.line < place.line) {
                group = 0;
                place = own.where;
            }
            group |= same_place(own.where, place) ? bit_of(thread) : 0;
        }
        complete(first, group);
    }
}

void FiberScheduler::resolve_warps() {
    for (int const thread : in_warps_)
        if ((warp_of(thread).waiting & bit_of(thread)) != 0 && missing_lanes(thread) == 0 &&
            call_of(thread).kind != WarpCall::Kind::active_mask)
            complete(thread, call_of(thread).mask & warp_of(thread).live);
    if (!has_ready() || !polling_.empty())
        resolve_active_masks();
    if (!has_ready() && polling_.empty()) {
        int const thread = *std::ranges::min_element(in_warps_);
        fail_at(thread, {"the ", name_of(call_of(thread).kind), " at ", text_of(call_of(thread).where),
                         " waits for lane ", std::countr_zero(missing_lanes(thread)),
                         ", which waits elsewhere; all lanes in the mask must make the same call"});
    }
    std::erase_if(in_warps_, [&](int thread) { return (warp_of(thread).waiting & bit_of(thread)) == 0; });
}

void FiberScheduler::check_barrier() {
    int const first = *std::min_element(at_barrier_.data(), at_barrier_end_);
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
    for (std::size_t left = shuffles_ ? static_cast<std::size_t>(ready_end_ - next_) : 0; left > 1; --left)
        std::swap(ready_[left - 1], ready_[random_() % left]);
}

void FiberScheduler::fail_at(int thread, Pieces what) const {
    throw KernelError(call_, {block_, thread}, join(what));
}

} // namespace suri::detail::cpu
