// On a CPU, the threads of a block reach their shared memory, barriers and warps through this header's `BlockContext`.
#pragma once

#include <suri/core/float_mode.hpp>
#include <suri/kernel/view.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail::cpu {

class BlockContext;
class BlockExecutor;

/// Selects the blocks from `first` to `last - 1`, and in each of them `threads` threads, starting at `first_thread`.
struct ThreadRange {
    Index first;
    Index last;
    int first_thread;
    int threads;
};

/// Holds the settings of a backend that checks its kernels.
struct Checks {
    int device = 0;
    int warp_size = 32;
    Index max_shared_bytes = 0;
    /// Returns the seed that sets the order of blocks and threads. 0 means ascending order.
    std::uint64_t (*seed)() = nullptr;
};

using RunThreads = void (*)(void const* body, ThreadRange const& range, BlockContext& context);

/// Describes a launch as plain data.
struct KernelCall {
    RunThreads run;
    void const* body; ///< It holds the kernel and its arguments.
    int threads;
    int rank;
    Checks const* checks; ///< It is null unless the backend checks.
    WorkDiv<4> division;
    std::string_view label;
    /// Every worker adopts the mode of the thread that launched the kernel.
    FloatMode float_mode = FloatMode::of_this_thread();
};

/// Identifies the calling thread within its launch.
struct Caller {
    Index block;
    int thread;
};

/// Describes one lane's call of a warp operation.
struct WarpCall {
    enum class Kind : std::uint8_t { sync, ballot, shuffle };

    Kind kind;
    LaneMask mask;
    std::uint64_t value;
    int source; ///< A shuffle reads this lane.
    Where where;
};

/// Returns the lane that a shuffle reads, by CUDA's rules. Throws if the width or the distance does not fit the warp.
int shuffle_source(backend::Shuffle kind, int lane, int operand, int width, int warp_size);

/// Runs one worker's part of a launch. A block's threads run as a plain loop until one of them has to wait for others.
/// Only then does a `BlockExecutor` run the rest on fibers.
class BlockContext {
public:
    /// Runs the blocks from `first` to `last - 1` of the `KernelCall` at `data`.
    static void run(void const* data, Index first, Index last);

    BlockContext(BlockContext const&) = delete;
    BlockContext& operator=(BlockContext const&) = delete;

    /// Returns how many threads passed true.
    int sync_block(Index block, int thread, bool predicate, Where where);
    std::uint64_t sync_warp(Caller caller, WarpCall const& warp_call);

    /// Must be called when the kernel returns, for a thread that has called `sync_block` or `sync_warp`.
    void end_thread();

    [[noreturn]] void fail(Caller caller, char const* condition, Where where) const;

    /// Returns the block's shared variable for this key. Only a backend that checks may call this.
    void* checked_shared(void const* key, Index bytes, Index alignment);

    KernelCall const& call;
    View<std::byte> dynamic_shared;

private:
    explicit BlockContext(KernelCall const& given);
    ~BlockContext();

    BlockExecutor& executor() { return executor_ != nullptr ? *executor_ : start_executor(); }
    BlockExecutor& start_executor();

    BlockExecutor* executor_ = nullptr;
};

} // namespace suri::detail::cpu
