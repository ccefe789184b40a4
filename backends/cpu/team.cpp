#include "team.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace suri::detail::cpu {
namespace {

/// This is thrown to unwind a thread whose block has failed.
struct Cancelled {};

/// Steps through the numbers below `count`, in an order that the seed sets.
class Scatter {
public:
    Scatter(Index count, std::uint64_t seed) : count_(count) {
        if (seed == 0)
            return;
        std::mt19937_64 random(seed);
        at_ = static_cast<Index>(random() >> 1U) % count;
        step_ = static_cast<Index>(random() >> 1U) % count;
        while (std::gcd(step_, count) != 1)
            ++step_;
    }

    Index next() { return std::exchange(at_, at_ >= count_ - step_ ? at_ - (count_ - step_) : at_ + step_); }

private:
    Index count_;
    Index at_ = 0;
    Index step_ = 1;
};

} // namespace

class Team::Backstage {
public:
    explicit Backstage(Team const& team, bool enter = true) : active_(team.finds_races_), enter_(enter) {
        if (active_)
            hide_from_tsan(enter_);
    }

    Backstage(Backstage const&) = delete;
    Backstage& operator=(Backstage const&) = delete;

    ~Backstage() {
        if (active_)
            hide_from_tsan(!enter_);
    }

private:
    bool active_;
    bool enter_;
};

Team::Team(Context& context)
    : context_(context), seed_(context.call.checks != nullptr ? context.call.checks->seed() : 0),
      finds_races_(context.call.checks != nullptr && under_tsan()), roster_(context.call, seed_), arena_(context),
      stacks_(static_cast<std::size_t>(context.call.threads)), fault_scope_(&on_fault, this),
      fiber_of_(static_cast<std::size_t>(context.call.threads)), barriers_passed_(finds_races_ ? fiber_of_.size() : 0) {
    idle_.reserve(fiber_of_.size());
}

// The sanitizers keep state for a fiber until it ends, so under them each idle fiber is resumed to let it end.
Team::~Team() {
    closing_ = true;
    if (under_asan() || under_tsan())
        for (Fiber* const fiber : idle_)
            switch_to(*fiber);
}

void Team::run_checked(Index first, Index last) {
    Scatter order(last - first, seed_);
    for (Index left = last - first; left > 0; --left) {
        arena_.start_block();
        Backstage const backstage(*this);
        current_.block = first + order.next();
        roster_.start_block(current_.block, 0);
        if (finds_races_)
            __tsan_release(&block_start_);
        run_rest();
    }
}

/// Starts the scheduler if the caller is the first thread of its block to wait. Returns whether the caller can wait,
/// which a thread that is being unwound cannot.
bool Team::join_block(Caller caller) {
    if (!in_block_ && running_ == &home_) {
        in_block_ = true;
        roster_.start_block(caller.block, caller.thread);
        current_ = {caller.block, roster_.next()};
        fiber_of_[static_cast<std::size_t>(caller.thread)] = &home_;
    }
    return !failed_;
}

[[gnu::always_inline]] inline void Team::yield() {
    // The stacks of a large block do not all fit in the first-level cache, so one that is needed soon is prefetched.
    if (int const upcoming = roster_.upcoming(); upcoming != Roster::nobody)
        if (Fiber const* const fiber = fiber_of_[static_cast<std::size_t>(upcoming)])
            fiber->prefetch();
    switch_to(next_fiber());
    if (failed_) [[unlikely]]
        throw Cancelled();
}

int Team::sync_block(Index block, int thread, bool predicate, Where where) {
    Caller const caller{block, thread};
    Backstage const backstage(*this);
    if (!join_block(caller))
        return 0;
    roster_.wait_at_barrier(caller.thread, predicate, where);
    char* order = nullptr;
    if (finds_races_) [[unlikely]] {
        // Successive barriers alternate between two addresses. With only one, TSan would order a thread that resumes
        // late after the work that other threads have already done beyond this barrier.
        order = &barriers_[barriers_passed_[static_cast<std::size_t>(caller.thread)]++ % 2];
        __tsan_release(order);
    }
    yield();
    if (order != nullptr)
        __tsan_acquire(order);
    return roster_.barrier_votes();
}

std::uint64_t Team::sync_warp(Caller caller, WarpCall const& part) {
    Backstage const backstage(*this);
    if (!join_block(caller))
        return 0;
    roster_.wait_in_warp(caller.thread, part);
    bool const orders = finds_races_ && part.kind == WarpCall::Kind::sync;
    if (orders)
        __tsan_release(&warp_barriers_[caller.thread / roster_.warp_size()]);
    yield();
    if (orders)
        __tsan_acquire(&warp_barriers_[caller.thread / roster_.warp_size()]);
    return roster_.warp_result(caller.thread);
}

void* Team::checked_shared(void const* key, Index bytes, Index alignment) {
    Backstage const backstage(*this);
    return arena_.find(key, bytes, alignment);
}

void Team::switch_to(Fiber& fiber) {
    if (&fiber != running_)
        std::exchange(running_, &fiber)->switch_to(fiber);
}

/// Makes the next thread the current one, and returns its fiber. When no thread is left, returns the worker's fiber.
Fiber& Team::next_fiber() {
    if (!failed_) {
        try {
            current_.thread = roster_.next();
            if (current_.thread == Roster::nobody)
                return home_;
            Fiber*& fiber = fiber_of_[static_cast<std::size_t>(current_.thread)];
            if (fiber == nullptr)
                fiber = &idle_fiber();
            return *fiber;
        } catch (...) {
            record_failure();
        }
    }
    for (current_.thread = 0; current_.thread < context_.call.threads; ++current_.thread)
        if (Fiber* const fiber = fiber_of_[static_cast<std::size_t>(current_.thread)])
            return *fiber;
    return home_;
}

Fiber& Team::idle_fiber() {
    auto const add = [&] {
        idle_.push_back(&fibers_.emplace_back(stacks_.take(), &fiber_main, this,
                                              finds_races_ ? Fiber::Order::concurrent : Fiber::Order::sequential));
    };
    if (finds_races_) {
        while (fibers_.size() < fiber_of_.size()) {
            add();
            fibers_.back().set_name(join({"kernel ", context_.call.label, ", ",
                                          thread_name(context_.call, static_cast<int>(fibers_.size() - 1))})
                                        .c_str());
        }
        return fibers_[static_cast<std::size_t>(current_.thread)];
    }
    if (idle_.empty())
        add();
    Fiber& fiber = *idle_.back();
    idle_.pop_back();
    return fiber;
}

void Team::release_running() {
    roster_.retire(current_.thread);
    fiber_of_[static_cast<std::size_t>(current_.thread)] = nullptr;
}

void Team::fiber_main(void* data) {
    auto& team = *static_cast<Team*>(data);
    Fiber& self = *team.running_;
    while (!team.closing_) {
        team.run_thread();
        team.release_running();
        if (!team.finds_races_)
            team.idle_.push_back(&self);
        team.switch_to(team.next_fiber());
    }
    team.running_ = &team.home_;
    self.leave_for(team.home_);
}

void Team::run_thread() {
    auto const& call = context_.call;
    if (finds_races_)
        __tsan_acquire(&block_start_);
    Span const span{current_.block, current_.block + 1, current_.thread, 1};
    try {
        Backstage const on_stage(*this, false);
        call.run(call.body, span, context_);
    } catch (...) {
        record_failure();
    }
    if (finds_races_)
        __tsan_release(&block_end_);
}

void Team::end_thread() {
    Backstage const backstage(*this);
    if (running_ != &home_)
        return;
    if (std::exchange(in_block_, false)) {
        release_running();
        run_rest();
    } else if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void Team::run_rest() {
    switch_to(next_fiber());
    if (finds_races_)
        __tsan_acquire(&block_end_);
    if (!failed_)
        return;
    if (!failure_) {
        char address[32];
        std::snprintf(address, sizeof address, "%p", fault_.address);
        failure_ = std::make_exception_ptr(Located(
            context_.call, fault_.caller,
            fault_.overflow ? join({"it overflowed its stack of ", static_cast<Index>(stack_bytes() >> 10U),
                                    " KiB; use smaller local arrays and less recursion, or raise SURI_FIBER_STACK_KIB"})
                            : join({"it touched the invalid address ", std::string_view(address),
                                    "; a pointer is null, past the end of its buffer, or into a released one"})));
    }
    std::rethrow_exception(failure_);
}

void Team::record_failure() {
    if (std::exchange(failed_, true))
        return;
    failure_ = std::current_exception();
    if (context_.call.checks == nullptr)
        return;
    auto const locate = [&](char const* what) {
        try {
            std::throw_with_nested(Located(context_.call, current_, what));
        } catch (...) {
            failure_ = std::current_exception();
        }
    };
    try {
        throw;
    } catch (Located const&) { // NOLINT(bugprone-empty-catch): it already names its thread
    } catch (std::exception const& error) {
        locate(error.what());
    } catch (...) {
        locate("it threw an exception of unknown type");
    }
}

// The fiber that faulted is never resumed, so the objects on its stack are not destroyed.
void Team::on_fault(void* data, void const* address) {
    auto& team = *static_cast<Team*>(data);
    Fiber& self = *team.running_;
    bool const overflow = &self != &team.home_ && self.stack().guards(address);
    if (!overflow && (&self == &team.home_ || team.context_.call.checks == nullptr))
        return;
    if (team.finds_races_) {
        hide_from_tsan(true);
        __tsan_release(&team.block_end_);
    }
    if (!std::exchange(team.failed_, true))
        team.fault_ = {team.current_, address, overflow};
    std::erase(team.idle_, &self);
    std::replace(team.fiber_of_.begin(), team.fiber_of_.end(), &self, static_cast<Fiber*>(nullptr));
    team.running_ = &team.next_fiber();
    self.leave_for(*team.running_);
}

} // namespace suri::detail::cpu
