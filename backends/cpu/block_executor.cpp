#include "block_executor.hpp"

#include <suri/kernel/checked_view.hpp>

#include <algorithm>

namespace suri::detail::cpu {

BlockExecutor::BlockExecutor(BlockContext& context)
    : context_(context), fiber_of_(static_cast<std::size_t>(context.call.threads)), scheduler_(context.call),
      checker_(context.call.checker),
      has_quick_fibers_(has_quick_switch && checker_ == nullptr && !under_asan() && !under_tsan()),
      races_(context.call), stacks_(fiber_of_.size() * races_.groups(), !context.worker.has_helpers()),
      fault_scope_(&on_fault, this), worker_fiber_(has_quick_fibers_),
      idle_in_context_(races_.is_active() ? races_.contexts() : 0) {}

// ASan keeps state for a fiber until it ends, so under it each idle fiber is resumed to let it end.
BlockExecutor::~BlockExecutor() {
    races_.finish();
    closing_ = true;
    for (; under_asan() && idle_ != nullptr; idle_ = idle_->next)
        switch_to(*idle_);
}

void BlockExecutor::start_block(int first_thread) {
    context_.range.last = context_.range.first + 1;
    scheduler_.start_block(context_.range.first, first_thread);
    progress_.start_block();
}

void BlockExecutor::run_checked_block(ThreadRange const& block) {
    races_.start_block(block.first);
    Hidden const hidden(races_.is_active());
    context_.set_range(block);
    if (arenas_.size() == races_.group())
        arenas_.emplace_back(context_.call);
    arenas_[races_.group()].start_block(context_.range.first);
    context_.dynamic_shared = arenas_[races_.group()].dynamic();
    start_block(0);
    run_rest();
}

/// Starts the scheduler if the caller is the first thread of its block to wait. Returns whether the caller can wait,
/// which a thread that is being unwound cannot.
bool BlockExecutor::join_block(Caller caller) {
    leave_ring();
    if (!in_block_ && running_ == &worker_fiber_) {
        in_block_ = true;
        switches_quickly_ = has_quick_fibers_;
        context_.interrupt(caller);
        context_.range.first = caller.block;
        context_.block = unflatten(caller.block, context_.call.division.blocks);
        start_block(caller.thread);
        thread_ = scheduler_.next();
        fiber_of(thread_) = &worker_fiber_;
    }
    return !failed_;
}

bool BlockExecutor::form_ring() {
    auto const threads = scheduler_.round();
    if (!switches_quickly_ || !scheduler_.is_first_after_barrier() || threads.size() < 4)
        return false;
    auto const fiber_at = [&](std::size_t place) {
        return fiber_of(threads[place < threads.size() ? place : place - threads.size()]);
    };
    for (std::size_t place = 0; place < threads.size(); ++place) {
        fiber_at(place)->next = fiber_at(place + 1);
        fiber_at(place)->soon = fiber_at(place + 3);
    }
    context_.ring = running_;
    return true;
}

/// Tells the scheduler what has happened in the ring. Whole turns change nothing for it, and in the last turn the
/// threads before the running one have reached a barrier.
void BlockExecutor::leave_ring() {
    if (context_.ring == nullptr)
        return;
    running_ = std::exchange(context_.ring, nullptr);
    for (; fiber_of(thread_) != running_; thread_ = scheduler_.take_ready())
        scheduler_.wait_at_barrier(thread_, false);
}

[[gnu::always_inline]] inline void BlockExecutor::yield() {
    int const thread = thread_;
    // The stacks of a large block do not all fit in the first-level cache, so one that is needed soon is prefetched.
    if (Fiber const* const upcoming = fiber_of(scheduler_.upcoming()))
        upcoming->prefetch();
    races_.suspend(thread);
    switch_to(next_fiber());
    if (context_.must_unwind) [[unlikely]]
        context_.unwind();
    races_.resume(thread);
}

void BlockExecutor::sync_block(Caller caller, bool predicate, Where where) {
    Hidden const hidden(races_.is_active());
    if (!join_block(caller))
        return;
    scheduler_.wait_at_barrier(caller.thread, predicate);
    scheduler_.set_place(caller.thread, where);
    races_.before_barrier(caller.thread);
    yield();
    races_.after_barrier(caller.thread);
}

std::uint64_t BlockExecutor::sync_warp(Caller caller, WarpCall const& warp_call) {
    Hidden const hidden(races_.is_active());
    if (!join_block(caller))
        return 0;
    int const warp = scheduler_.warp_number(caller.thread);
    scheduler_.wait_in_warp(caller.thread, warp_call);
    progress_.note_warp_operation(warp);
    if (warp_call.kind == WarpCall::Kind::sync)
        races_.before_warp_barrier(warp);
    yield();
    if (warp_call.kind == WarpCall::Kind::sync)
        races_.after_warp_barrier(warp);
    return scheduler_.warp_result(caller.thread);
}

int BlockExecutor::poll(Caller caller, Poll const& poll, std::uint64_t state) {
    Hidden const hidden(races_.is_active());
    if (!join_block(caller))
        return 1;
    if (auto const progress = progress_.add(caller.thread, scheduler_.warp_number(caller.thread), poll, state,
                                            scheduler_.live_threads())) {
        if (checker_ != nullptr)
            checker_->on_stall();
        races_.suspend(caller.thread);
        // The host or another device may answer at any time, so a wait for those is never a certain deadlock.
        bool const is_certain = poll.access.scope != Scope::system && progress_.spins(caller.thread);
        context_.worker.stall(caller, poll.access.where,
                              greater(*progress, is_certain ? Progress::none : Progress::unclear));
    }
    scheduler_.wait_in_poll(caller.thread);
    yield();
    return progress_.resume(caller.thread, poll);
}

void const* BlockExecutor::top_of_stack() const {
    Fiber const* const fiber = context_.ring != nullptr ? context_.ring : running_;
    return fiber == &worker_fiber_ ? context_.top_of_stack : fiber->stack().bottom + fiber->stack().bytes;
}

void* BlockExecutor::checked_shared(void const* key, Index bytes, Index alignment) {
    Hidden const hidden(races_.is_active());
    return arenas_[races_.group()].find(key, bytes, alignment);
}

void BlockExecutor::check_atomic(Caller caller, AtomicAccess const& access) {
    Hidden const hidden(races_.is_active());
    if (!arenas_[races_.group()].contains(access.address))
        checker_->on_atomic(caller, access);
}

void BlockExecutor::check_fence() {
    Hidden const hidden(races_.is_active());
    checker_->on_fence();
}

void BlockExecutor::note_questions(bool position, bool share) {
    Hidden const hidden(races_.is_active());
    checker_->on_questions(position, share);
}

void BlockExecutor::switch_to(Fiber& fiber) {
    if (&fiber != running_)
        std::exchange(running_, &fiber)->switch_to(fiber);
}

Fiber*& BlockExecutor::idle_list(int thread) {
    return races_.is_active() ? idle_in_context_[races_.context_of(thread)] : idle_;
}

/// Makes the next thread the current one, and returns its fiber. When no thread is left, returns the worker's fiber.
Fiber& BlockExecutor::next_fiber() {
    if (!failed_) {
        try {
            thread_ = scheduler_.next();
            context_.votes = scheduler_.barrier_votes();
            if (checker_ != nullptr)
                checker_->switch_to(current());
            if (thread_ == FiberScheduler::no_thread)
                return worker_fiber_;
            if (fiber_of(thread_) == nullptr) {
                Fiber*& idle = idle_list(thread_);
                fiber_of(thread_) = idle != nullptr
                                        ? std::exchange(idle, idle->next)
                                        : &fibers_.emplace_back(has_quick_fibers_, stacks_.take(), &fiber_main, this,
                                                                races_.handle(races_.context_of(thread_)));
                assign_thread();
            }
            return *fiber_of(thread_);
        } catch (...) {
            record_failure();
        }
    }
    for (thread_ = 0; thread_ < context_.call.threads; ++thread_) {
        if (Fiber* const fiber = fiber_of(thread_)) {
            context_.must_unwind = true;
            return *fiber;
        }
    }
    return worker_fiber_;
}

void BlockExecutor::fiber_main(void* data) {
    auto& executor = *static_cast<BlockExecutor*>(data);
    Fiber& self = *executor.running_;
    while (!executor.closing_) {
        executor.run_thread();
        executor.release_running();
        self.next = std::exchange(executor.idle_list(executor.thread_), &self);
        executor.switch_to(executor.next_fiber());
    }
    executor.running_ = &executor.worker_fiber_;
    self.leave_for(executor.worker_fiber_);
}

void BlockExecutor::run_thread() {
    races_.start_thread(thread_);
    try {
        auto const& call = context_.call;
        Hidden const visible(races_.is_active(), false);
        call.run_threads(call.body, context_);
    } catch (...) {
        record_failure();
    }
    leave_ring();
    races_.end_thread(thread_);
}

void BlockExecutor::finish_block() {
    leave_ring();
    if (std::exchange(in_block_, false)) {
        release_running();
        run_rest();
    } else if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void BlockExecutor::run_rest() {
    switch_to(next_fiber());
    switches_quickly_ = false;
    if (!failed_)
        return;
    if (!failure_) {
        // The signal handler had a floating-point mode of its own, and never returned.
        context_.call.float_mode.set_for_this_thread();
        failure_ = std::make_exception_ptr(KernelError(
            context_.call, fault_.caller,
            fault_.overflow ? join({"it overflowed its stack of ", static_cast<Index>(stack_bytes() >> 10U),
                                    " KiB; use smaller local arrays and less recursion, or raise SURI_FIBER_STACK_KIB"})
                            : checker_->describe_fault(fault_.address)));
    }
    std::rethrow_exception(failure_);
}

void BlockExecutor::fail_block() {
    failed_ = true;
    switches_quickly_ = false;
}

void BlockExecutor::record_failure() {
    leave_ring();
    if (failed_)
        return;
    fail_block();
    failure_ = std::current_exception();
    if (checker_ == nullptr)
        return;
    auto const locate = [&](std::string_view what) {
        try {
            std::throw_with_nested(KernelError(context_.call, current(), what));
        } catch (...) {
            failure_ = std::current_exception();
        }
    };
    try {
        throw;
    } catch (KernelError const&) { // NOLINT(bugprone-empty-catch): it already names its thread
    } catch (OutOfRange const& error) {
        auto const label = checker_->label_at(error.data);
        locate(label.empty() ? error.what() : join({error.what(), ", in the buffer \"", label, "\""}));
    } catch (std::exception const& error) {
        locate(error.what());
    } catch (...) {
        locate("it threw an exception of unknown type");
    }
}

// The fiber that faulted is never resumed, so the objects on its stack are not destroyed.
void BlockExecutor::on_fault(void* data, void const* address) {
    auto& executor = *static_cast<BlockExecutor*>(data);
    executor.leave_ring();
    Fiber& self = *executor.running_;
    bool const overflow = &self != &executor.worker_fiber_ && self.stack().guards(address);
    if (!overflow && (&self == &executor.worker_fiber_ || executor.checker_ == nullptr))
        return;
    if (executor.races_.is_active()) {
        hide_from_tsan(true);
        executor.races_.abandon_thread();
    }
    if (!executor.failed_)
        executor.fault_ = {executor.current(), address, overflow};
    executor.fail_block();
    executor.idle_ = executor.idle_ == &self ? self.next : executor.idle_;
    std::replace(executor.fiber_of_.begin(), executor.fiber_of_.end(), &self, static_cast<Fiber*>(nullptr));
    executor.running_ = &executor.next_fiber();
    self.leave_for(*executor.running_);
}

} // namespace suri::detail::cpu
