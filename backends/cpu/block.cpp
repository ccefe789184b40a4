#include "block_executor.hpp"

#include <suri/kernel/memory.hpp>

#include <bit>
#include <new>

namespace suri::detail::cpu {
namespace {

constexpr std::align_val_t shared_alignment{dynamic_shared_alignment};

} // namespace

int shuffle_source(backend::Shuffle kind, int lane, int operand, int width, int warp_size) {
    if (width < 1 || width > warp_size || !std::has_single_bit(static_cast<unsigned>(width)))
        fail({"a shuffle of width ", width, "; the width must be a power of two up to the warp's ", warp_size});
    int const first = lane & -width;
    if (kind == backend::Shuffle::lane)
        return first + (operand & (width - 1));
    if (operand < 0 || operand >= warp_size)
        fail({"a shuffle over a distance of ", operand, "; it must be from 0 to ", warp_size - 1});
    if (kind == backend::Shuffle::up)
        return lane - operand < first ? lane : lane - operand;
    int const source = kind == backend::Shuffle::down ? lane + operand : lane ^ operand;
    return source < first + width ? source : lane;
}

BlockContext::BlockContext(KernelCall const& given) : call(given) {
    if (call.division.shared_bytes > 0)
        dynamic_shared = {static_cast<std::byte*>(operator new(static_cast<std::size_t>(call.division.shared_bytes),
                                                               shared_alignment)),
                          call.division.shared_bytes};
}

BlockContext::~BlockContext() {
    delete executor_;
    if (dynamic_shared.data() != nullptr)
        operator delete(dynamic_shared.data(), shared_alignment);
}

void BlockContext::run(void const* data, Index first, Index last) {
    auto const& call = *static_cast<KernelCall const*>(data);
    // The call is in another core's cache, and the kernel's body follows it. Prefetching all these lines now lets the
    // cache misses overlap.
    for (int const offset : {64, 128, 192, 256})
        __builtin_prefetch(reinterpret_cast<char const*>(&call) + offset);
    FloatModeScope const mode(call.float_mode);
    BlockContext context(call);
    if (call.checks != nullptr)
        return context.executor().run_checked(first, last);
    try {
        call.run(call.body, {first, last, 0, call.threads}, context);
    } catch (...) {
        if (context.executor_ == nullptr)
            throw;
        context.executor_->record_failure();
    }
    // This comes after the catch block, because all fibers of a thread share its record of the exceptions being
    // handled.
    if (context.executor_ != nullptr)
        context.executor_->end_thread();
}

[[gnu::noinline, gnu::cold]] BlockExecutor& BlockContext::start_executor() {
    return *(executor_ = new BlockExecutor(*this));
}

int BlockContext::sync_block(Index block, int thread, bool predicate, Where where) {
    return executor().sync_block(block, thread, predicate, where);
}

std::uint64_t BlockContext::sync_warp(Caller caller, WarpCall const& warp_call) {
    return executor().sync_warp(caller, warp_call);
}

void BlockContext::end_thread() {
    executor_->end_thread();
}

void BlockContext::fail(Caller caller, char const* condition, Where where) const {
    throw KernelError(call, caller, join({"the assertion `", condition, "` failed at ", text_of(where)}));
}

void* BlockContext::checked_shared(void const* key, Index bytes, Index alignment) {
    return executor_->checked_shared(key, bytes, alignment);
}

} // namespace suri::detail::cpu
