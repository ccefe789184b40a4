#include "stacks.hpp"

#include "progress.hpp"
#include <suri/backends/cpu/sanitizers.hpp>
#include <suri/core/process_wide.hpp>

#include <suri/backends/cpu/host.hpp>
#include <suri/core/error.hpp>

#include <condition_variable>
#include <mutex>

#include <sys/mman.h>
#include <unistd.h>

namespace suri::detail::cpu {

struct SURI_PROCESS_WIDE StackPool {
    /// Each stack takes two of the 65530 memory mappings that Linux allows by default.
    static constexpr std::size_t capacity = 24576;

    std::mutex mutex;
    std::condition_variable returned;
    std::vector<Stack> idle;
    std::size_t on_loan = 0;
};

namespace {

/// The stacks have an odd number of pages, and their tops are staggered. Tops at the same offset in their pages, or in
/// pages a power of two apart, would all compete for the same sets of the caches and the TLB.
Stack map_stack(std::size_t number) {
    auto const page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    std::size_t const bytes = (ceil_div(stack_bytes(), 2 * page) * 2 + 1) * page;
    void* const start =
        mmap(nullptr, Stack::guard_bytes + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start != MAP_FAILED) {
        auto* const bottom = static_cast<std::byte*>(start) + Stack::guard_bytes;
        if (mprotect(bottom, bytes, PROT_READ | PROT_WRITE) == 0)
            return {bottom, bytes - number * 7 % 48 * 64};
        munmap(start, Stack::guard_bytes + bytes);
    }
    fail({"no memory for a fiber's stack; use fewer threads per block, or lower SURI_FIBER_STACK_KIB"});
}

} // namespace

std::size_t stack_bytes() {
    static auto const kibibytes = number_from_environment("SURI_FIBER_STACK_KIB", 256, 16, 1 << 20);
    return static_cast<std::size_t>(kibibytes) << 10U;
}

BorrowedStacks::BorrowedStacks(std::size_t count, bool waits) : count_(count) {
    stacks_.reserve(count);
    auto& pool = process_wide<StackPool>();
    std::unique_lock lock(pool.mutex);
    while (waits && pool.on_loan + count > StackPool::capacity) {
        RunningWorker::Pause const pause;
        pool.returned.wait(lock);
    }
    pool.on_loan += count;
    auto const first = pool.idle.end() - static_cast<std::ptrdiff_t>(lesser(count, pool.idle.size()));
    stacks_.assign(first, pool.idle.end());
    pool.idle.erase(first, pool.idle.end());
}

BorrowedStacks::~BorrowedStacks() {
    auto& pool = process_wide<StackPool>();
    std::lock_guard const lock(pool.mutex);
    pool.idle.insert(pool.idle.end(), stacks_.begin(), stacks_.end());
    pool.on_loan -= count_;
    pool.returned.notify_all();
}

bool BorrowedStacks::are_available(int count) {
    auto& pool = process_wide<StackPool>();
    std::lock_guard const lock(pool.mutex);
    return pool.on_loan + static_cast<std::size_t>(count) <= StackPool::capacity;
}

Stack BorrowedStacks::take() {
    if (taken_ == stacks_.size())
        stacks_.push_back(map_stack(taken_));
    auto const stack = stacks_[taken_++];
    // The last fiber on this stack never returned, so ASan still has its frames poisoned.
    if (under_asan())
        __asan_unpoison_memory_region(stack.bottom, stack.bytes);
    return stack;
}

} // namespace suri::detail::cpu
