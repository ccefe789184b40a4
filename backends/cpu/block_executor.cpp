#include "block_executor.hpp"

#include <algorithm>
#include <cstdio>
#include <numeric>

namespace suri::detail::cpu {
namespace {

/// This is thrown to unwind a thread whose block has failed.
struct Cancelled {};

/// Steps through the numbers below `count`, in an order that the seed sets.
class Permutation {
public:
    Permutation(Index count, std::uint64_t seed) : count_(count) {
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

class BlockExecutor::TsanScope {
public:
    explicit TsanScope(BlockExecutor const& executor, bool hide = true)
        : active_(executor.detects_races_), hide_(hide) {
        if (active_)
            hide_from_tsan(hide_);
    }

    TsanScope(TsanScope const&) = delete;
    TsanScope& operator=(TsanScope const&) = delete;

    ~TsanScope() {
        if (active_)
            hide_from_tsan(!hide_);
    }

private:
    bool active_;
    bool hide_;
};

BlockExecutor::BlockExecutor(BlockContext& context)
    : context_(context), seed_(context.call.checks != nullptr ? context.call.checks->seed() : 0),
      detects_races_(context.call.checks != nullptr && under_tsan()), scheduler_(context.call, seed_), arena_(context),
      stacks_(static_cast<std::size_t>(context.call.threads)), fault_scope_(&on_fault, this),
      fiber_of_(static_cast<std::size_t>(context.call.threads)),
      barriers_passed_(detects_races_ ? fiber_of_.size() : 0) {
    idle_.reserve(fiber_of_.size());
}

// The sanitizers keep state for a fiber until it ends, so under them each idle fiber is resumed to let it end.
BlockExecutor::~BlockExecutor() {
    closing_ = true;
    if (under_asan() || under_tsan())
        for (Fiber* const fiber : idle_)
            switch_to(*fiber);
}

void BlockExecutor::run_checked(Index first, Index last) {
    Permutation order(last - first, seed_);
    for (Index left = last - first; left > 0; --left) {
        arena_.start_block();
        TsanScope const hidden(*this);
        current_.block = first + order.next();
        scheduler_.start_block(current_.block, 0);
        if (detects_races_)
            __tsan_release(&block_start_);
        run_rest();
    }
}

/// Starts the scheduler if the caller is the first thread of its block to wait. Returns whether the caller can wait,
/// which a thread that is being unwound cannot.
bool BlockExecutor::join_block(Caller caller) {
    if (!in_block_ && running_ == &worker_fiber_) {
        in_block_ = true;
        scheduler_.start_block(caller.block, caller.thread);
        current_ = {caller.block, scheduler_.next()};
        fiber_of_[static_cast<std::size_t>(caller.thread)] = &worker_fiber_;
    }
    return !failed_;
}

[[gnu::always_inline]] inline void BlockExecutor::yield() {
    // The stacks of a large block do not all fit in the first-level cache, so one that is needed soon is prefetched.
    if (int const upcoming = scheduler_.upcoming(); upcoming != FiberScheduler::no_thread)
        if (Fiber const* const fiber = fiber_of_[static_cast<std::size_t>(upcoming)])
            fiber->prefetch();
    switch_to(next_fiber());
    if (failed_) [[unlikely]]
        throw Cancelled();
}

int BlockExecutor::sync_block(Index block, int thread, bool predicate, Where where) {
    Caller const caller{block, thread};
    TsanScope const hidden(*this);
    if (!join_block(caller))
        return 0;
    scheduler_.wait_at_barrier(caller.thread, predicate, where);
    char* order = nullptr;
    if (detects_races_) [[unlikely]] {
        // Successive barriers alternate between two addresses. With only one, TSan would order a thread that resumes
        // late after the work that other threads have already done beyond this barrier.
        order = &barriers_[barriers_passed_[static_cast<std::size_t>(caller.thread)]++ % 2];
        __tsan_release(order);
    }
    yield();
    if (order != nullptr)
        __tsan_acquire(order);
    return scheduler_.barrier_votes();
}

std::uint64_t BlockExecutor::sync_warp(Caller caller, WarpCall const& warp_call) {
    TsanScope const hidden(*this);
    if (!join_block(caller))
        return 0;
    scheduler_.wait_in_warp(caller.thread, warp_call);
    bool const orders = detects_races_ && warp_call.kind == WarpCall::Kind::sync;
    if (orders)
        __tsan_release(&warp_barriers_[caller.thread / scheduler_.warp_size()]);
    yield();
    if (orders)
        __tsan_acquire(&warp_barriers_[caller.thread / scheduler_.warp_size()]);
    return scheduler_.warp_result(caller.thread);
}

void* BlockExecutor::checked_shared(void const* key, Index bytes, Index alignment) {
    TsanScope const hidden(*this);
    return arena_.find(key, bytes, alignment);
}

void BlockExecutor::switch_to(Fiber& fiber) {
    if (&fiber != running_)
        std::exchange(running_, &fiber)->switch_to(fiber);
}

/// Makes the next thread the current one, and returns its fiber. When no thread is left, returns the worker's fiber.
Fiber& BlockExecutor::next_fiber() {
    if (!failed_) {
        try {
            current_.thread = scheduler_.next();
            if (current_.thread == FiberScheduler::no_thread)
                return worker_fiber_;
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
    return worker_fiber_;
}

Fiber& BlockExecutor::idle_fiber() {
    auto const add = [&] {
        idle_.push_back(
            &fibers_.emplace_back(stacks_.take(), &fiber_main, this,
                                  detects_races_ ? Fiber::Ordering::concurrent : Fiber::Ordering::sequential));
    };
    if (detects_races_) {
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

void BlockExecutor::release_running() {
    scheduler_.retire(current_.thread);
    fiber_of_[static_cast<std::size_t>(current_.thread)] = nullptr;
}

void BlockExecutor::fiber_main(void* data) {
    auto& executor = *static_cast<BlockExecutor*>(data);
    Fiber& self = *executor.running_;
    while (!executor.closing_) {
        executor.run_thread();
        executor.release_running();
        if (!executor.detects_races_)
            executor.idle_.push_back(&self);
        executor.switch_to(executor.next_fiber());
    }
    executor.running_ = &executor.worker_fiber_;
    self.leave_for(executor.worker_fiber_);
}

void BlockExecutor::run_thread() {
    auto const& call = context_.call;
    if (detects_races_)
        __tsan_acquire(&block_start_);
    ThreadRange const range{current_.block, current_.block + 1, current_.thread, 1};
    try {
        TsanScope const visible(*this, false);
        call.run(call.body, range, context_);
    } catch (...) {
        record_failure();
    }
    if (detects_races_)
        __tsan_release(&block_end_);
}

void BlockExecutor::end_thread() {
    TsanScope const hidden(*this);
    if (running_ != &worker_fiber_)
        return;
    if (std::exchange(in_block_, false)) {
        release_running();
        run_rest();
    } else if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void BlockExecutor::run_rest() {
    switch_to(next_fiber());
    if (detects_races_)
        __tsan_acquire(&block_end_);
    if (!failed_)
        return;
    if (!failure_) {
        char address[32];
        std::snprintf(address, sizeof address, "%p", fault_.address);
        failure_ = std::make_exception_ptr(KernelError(
            context_.call, fault_.caller,
            fault_.overflow ? join({"it overflowed its stack of ", static_cast<Index>(stack_bytes() >> 10U),
                                    " KiB; use smaller local arrays and less recursion, or raise SURI_FIBER_STACK_KIB"})
                            : join({"it touched the invalid address ", std::string_view(address),
                                    "; a pointer is null, past the end of its buffer, or into a released one"})));
    }
    std::rethrow_exception(failure_);
}

void BlockExecutor::record_failure() {
    if (std::exchange(failed_, true))
        return;
    failure_ = std::current_exception();
    if (context_.call.checks == nullptr)
        return;
    auto const locate = [&](char const* what) {
        try {
            std::throw_with_nested(KernelError(context_.call, current_, what));
        } catch (...) {
            failure_ = std::current_exception();
        }
    };
    try {
        throw;
    } catch (KernelError const&) { // NOLINT(bugprone-empty-catch): it already names its thread
    } catch (std::exception const& error) {
        locate(error.what());
    } catch (...) {
        locate("it threw an exception of unknown type");
    }
}

// The fiber that faulted is never resumed, so the objects on its stack are not destroyed.
void BlockExecutor::on_fault(void* data, void const* address) {
    auto& executor = *static_cast<BlockExecutor*>(data);
    Fiber& self = *executor.running_;
    bool const overflow = &self != &executor.worker_fiber_ && self.stack().guards(address);
    if (!overflow && (&self == &executor.worker_fiber_ || executor.context_.call.checks == nullptr))
        return;
    if (executor.detects_races_) {
        hide_from_tsan(true);
        __tsan_release(&executor.block_end_);
    }
    if (!std::exchange(executor.failed_, true))
        executor.fault_ = {executor.current_, address, overflow};
    std::erase(executor.idle_, &self);
    std::replace(executor.fiber_of_.begin(), executor.fiber_of_.end(), &self, static_cast<Fiber*>(nullptr));
    executor.running_ = &executor.next_fiber();
    self.leave_for(*executor.running_);
}

} // namespace suri::detail::cpu
