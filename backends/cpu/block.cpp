#include "block_executor.hpp"

#include <suri/core/process_wide.hpp>
#include <suri/kernel/memory.hpp>

#include <bit>
#include <mutex>
#include <new>
#include <set>

namespace suri::detail::cpu {

struct SURI_PROCESS_WIDE WarnedKernels {
    std::mutex mutex;
    std::set<std::string> labels;
};

namespace {

constexpr std::align_val_t shared_alignment{dynamic_shared_alignment};

} // namespace

int shuffle_source(backend::Shuffle kind, int lane, int operand, int width, int warp_size) {
    if (width < 1 || width > warp_size || !std::has_single_bit(static_cast<unsigned>(width)))
        fail({"a shuffle of width ", width, "; the width must be a power of two up to the warp's ", warp_size});
    int const first = lane & -width;
    if (kind == backend::Shuffle::lane)
        return first + (operand & (width - 1));
    if (operand < 0)
        fail({"a shuffle over a distance of ", operand, "; it must be 0 or more"});
    if (kind == backend::Shuffle::up)
        return lane - operand < first ? lane : lane - operand;
    int const source = kind == backend::Shuffle::down ? lane + operand : lane ^ operand;
    return source < first + width ? source : lane;
}

std::string unshared_elements(KernelCall const& call) {
    return join({"kernel \"", call.label,
                 "\" was launched on extents or a count, which does not make a thread for each element, "
                 "but it uses only its own index; a CPU would leave most elements out, so "
                 "loop over elements(acc, extents), or launch with a WorkDiv"});
}

BlockContext::BlockContext(KernelCall const& given, Worker& its_worker)
    : last_thread(given.threads), call(given), worker(its_worker) {
    if (call.division.shared_bytes > 0 && call.checker == nullptr)
        dynamic_shared = {static_cast<std::byte*>(operator new(static_cast<std::size_t>(call.division.shared_bytes),
                                                               shared_alignment)),
                          call.division.shared_bytes};
}

BlockContext::~BlockContext() {
    delete executor_;
    if (call.division.shared_bytes > 0 && call.checker == nullptr)
        operator delete(dynamic_shared.data(), shared_alignment);
}

void BlockContext::set_range(ThreadRange const& threads) {
    range = threads;
    last_thread = call.threads;
    // Most launches have their blocks on one axis, and need no division.
    block = range.first < call.division.blocks[0] ? Vec<4>(range.first, 0, 0, 0)
                                                  : unflatten(range.first, call.division.blocks);
}

void BlockContext::run_blocks() {
    top_of_stack = __builtin_frame_address(0);
    if (call.checker != nullptr)
        call.checker->adopt_thread();
    while (auto const taken = worker.take()) {
        if (call.checker != nullptr) {
            executor().run_checked_block(*taken);
            continue;
        }
        set_range(*taken);
        in_rows_ = worker.blocks.runs_rows;
        if (in_rows_) {
            Index const in_row = lesser(call.division.blocks[0] - block[0], longest_row / call.division.threads[0]);
            range.last = lesser(range.last, range.first + in_row);
            worker.blocks.put_back({range.last, taken->last, 0});
        }
        try {
            (in_rows_ ? call.run_rows : call.run_threads)(call.body, *this);
        } catch (...) {
            if (executor_ == nullptr)
                throw;
            executor_->record_failure();
        }
        // This comes after the catch block, because all fibers of a thread share its record of the exceptions being
        // handled.
        if (executor_ != nullptr)
            executor_->finish_block();
    }
}

void BlockContext::interrupt(Caller caller) {
    auto& blocks = worker.blocks;
    if (!in_rows_)
        return blocks.put_back({caller.block + 1, range.last, range.first_thread});
    blocks.runs_rows = false;
    auto const width = static_cast<int>(call.division.threads[0]);
    int const row_start = caller.thread - caller.thread % width;
    blocks.put_back({caller.block + 1, range.last, row_start});
    blocks.put_back({range.first, caller.block, row_start + width});
}

void BlockContext::leave_rows(Caller caller) {
    interrupt(caller);
    worker.blocks.put_back({caller.block, caller.block + 1, caller.thread + 1});
}

[[gnu::noinline, gnu::cold]] BlockExecutor& BlockContext::start_executor() {
    return *(executor_ = new BlockExecutor(*this));
}

bool BlockContext::pass_in_ring() {
    Fiber* const self = ring;
    if (self == nullptr)
        return false;
    ring = self->next;
    self->soon->prefetch();
    return self->switch_quickly(*ring);
}

bool BlockContext::sync_block(Index its_block, int thread, int vote, Where where) {
    if (ring == nullptr && executor_ != nullptr && executor_->can_switch_quickly()) [[likely]]
        return executor_->sync_block_quickly(thread, vote > 0);
    return sync_block_slowly(its_block, thread, vote, where);
}

[[gnu::noinline]] bool BlockContext::sync_block_slowly(Index its_block, int thread, int vote, Where where) {
    if (vote == no_vote && executor().form_ring())
        return pass_in_ring();
    executor().sync_block({its_block, thread}, vote > 0, where);
    return true;
}

bool BlockContext::end_range() {
    return ring == nullptr && executor_ != nullptr && executor_->can_end_quickly() && executor_->end_thread_quickly();
}

void BlockContext::unwind() {
    must_unwind = false;
    throw Cancelled();
}

std::uint64_t BlockContext::sync_warp(Caller caller, WarpCall const& warp_call) {
    return executor().sync_warp(caller, warp_call);
}

[[gnu::noinline]] int BlockContext::poll(Caller caller, Poll const& poll) {
    // The first builtin saves the kernel's registers in this frame. The second keeps the frame until the end.
    __builtin_unwind_init();
    int const patience = executor().poll(caller, poll, hash_of_stack(executor().top_of_stack()));
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return patience;
}

void BlockContext::note_questions(bool position, bool share) const {
    if (call.checker != nullptr)
        return executor_->note_questions(position, share);
    if (product(call.division.elements) == 1)
        return;
    auto& warned = process_wide<WarnedKernels>();
    std::lock_guard const lock(warned.mutex);
    if (warned.labels.emplace(call.label).second)
        warn({unshared_elements(call)});
}

void BlockContext::fail(Caller caller, char const* condition, Where where) const {
    throw KernelError(call, caller, join({"the assertion `", condition, "` failed at ", text_of(where)}));
}

void* BlockContext::checked_shared(void const* key, Index bytes, Index alignment) {
    return executor_->checked_shared(key, bytes, alignment);
}

void BlockContext::check_atomic(Caller caller, AtomicAccess const& access) {
    executor_->check_atomic(caller, access);
}

void BlockContext::check_fence(Scope scope) {
    if (scope != Scope::block)
        executor_->check_fence();
}

} // namespace suri::detail::cpu
