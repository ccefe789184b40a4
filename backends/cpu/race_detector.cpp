#include "race_detector.hpp"

#include <suri/backends/cpu/kernel_error.hpp>

namespace suri::detail::cpu {
namespace {

SURI_NO_SANITIZE void hide_context(void* context, bool hide) {
    void* const own = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(context, tsan_no_sync);
    (hide ? AnnotateIgnoreWritesBegin : AnnotateIgnoreWritesEnd)(__FILE__, __LINE__);
    __tsan_switch_to_fiber(own, tsan_no_sync);
}

} // namespace

RaceDetector::RaceDetector(KernelCall const& call) : call_(call) {
    if (call.checker == nullptr || !under_tsan())
        return;
    // Threads that race tend to lie a power of two or a row apart, and those distances are not multiples of a prime.
    constexpr std::size_t primes[] = {53, 59, 47};
    constexpr std::size_t most_contexts = 236;
    auto const threads = static_cast<std::size_t>(call.threads);
    auto const blocks = static_cast<std::size_t>(product(call.division.blocks));
    lanes_ = threads <= most_contexts / blocks ? threads : lesser(threads, primes[call.checker->seed % 3]);
    groups_.resize(lesser(blocks, most_contexts / lanes_));
    contexts_.resize(contexts());
    barriers_passed_.resize(threads);
    __tsan_release(&start_);
}

void RaceDetector::finish() {
    for (auto& group : groups_)
        for (char& end : group.ends)
            __tsan_acquire(&end);
}

RaceDetector::~RaceDetector() {
    for (auto const& context : contexts_) {
        if (context.handle != nullptr) {
            hide_context(context.handle, false);
            __tsan_destroy_fiber(context.handle);
        }
    }
}

void* RaceDetector::handle(std::size_t context) {
    return is_active() ? contexts_[context].handle : nullptr;
}

void RaceDetector::start_block(Index block) {
    if (!is_active())
        return;
    block_ = block;
    group_ = blocks_ % groups_.size();
    round_ = blocks_++ / groups_.size();
    barriers_passed_.assign(barriers_passed_.size(), 0);
    // A new context is ordered after the one that creates it, so no thread of the kernel may do that.
    for (std::size_t lane = 0; round_ == 0 && lane < lanes_; ++lane)
        hide_context(contexts_[group_ * lanes_ + lane].handle = __tsan_create_fiber(0), true);
}

void RaceDetector::start_thread(int thread) {
    if (!is_active())
        return;
    __tsan_acquire(&start_);
    __tsan_acquire(&groups_[group_].ends[(round_ + 1) % 2]);
    int& threads = contexts_[context_of(thread)].threads;
    threads = lesser(threads + 1, 2);
    resume(thread);
}

void RaceDetector::end_thread(int thread) {
    if (!is_active())
        return;
    suspend(thread);
    abandon_thread();
}

void RaceDetector::abandon_thread() {
    __tsan_release(&groups_[group_].ends[round_ % 2]);
}

void RaceDetector::before_barrier(int thread) {
    if (is_active())
        __tsan_release(&groups_[group_].barriers[barriers_passed_[static_cast<std::size_t>(thread)] % 2]);
}

void RaceDetector::after_barrier(int thread) {
    if (is_active())
        __tsan_acquire(&groups_[group_].barriers[barriers_passed_[static_cast<std::size_t>(thread)]++ % 2]);
}

void RaceDetector::before_warp_barrier(int warp) {
    if (is_active())
        __tsan_release(&groups_[group_].warp_barriers[warp]);
}

void RaceDetector::after_warp_barrier(int warp) {
    if (is_active())
        __tsan_acquire(&groups_[group_].warp_barriers[warp]);
}

void RaceDetector::resume(int thread) {
    if (is_active())
        set_name(thread, caller_name(call_, {block_, thread}));
}

// TSan reports an earlier access under the name that its context has now, which must not blame the wrong thread.
void RaceDetector::suspend(int thread) {
    if (is_active() && contexts_[context_of(thread)].threads > 1)
        set_name(thread, "another thread");
}

void RaceDetector::set_name(int thread, std::string_view name) {
    // TSan keeps 63 characters.
    auto const label = call_.label.substr(0, 54 - lesser(name.size(), 44));
    __tsan_set_fiber_name(contexts_[context_of(thread)].handle, join({"kernel ", label, ", ", name}).c_str());
}

} // namespace suri::detail::cpu
