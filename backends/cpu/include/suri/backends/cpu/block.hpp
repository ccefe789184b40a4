// On a CPU, the threads of a block reach their shared memory, barriers and warps through this header's `BlockContext`.
#pragma once

#include <suri/backends/cpu/kernel_call.hpp>
#include <suri/kernel/view.hpp>

namespace suri::detail::cpu {

class BlockExecutor;
class Fiber;
class Worker;

/// Describes one lane's call of a warp operation.
struct WarpCall {
    enum class Kind : std::uint8_t { sync, ballot, shuffle, match, active_mask };

    Kind kind;
    LaneMask mask;
    std::uint64_t value;
    int source; ///< A shuffle reads this lane.
    Where where;
};

/// Returns the lane that a shuffle reads, by CUDA's rules. Throws if the width or the distance does not fit the warp.
int shuffle_source(backend::Shuffle kind, int lane, int operand, int width, int warp_size);

/// Describes a sample of a thread's atomic operations. If the samples repeat, the thread is waiting for memory to
/// change.
struct Poll {
    AtomicAccess access;
    std::uint64_t found; ///< The operation has left these bits in memory.
    std::uint64_t operand;
};

/// Runs blocks on one operating-system thread. A block's threads run as a plain loop until one of them has to wait for
/// others. Only then does a `BlockExecutor` run the rest on fibers.
class BlockContext {
public:
    BlockContext(KernelCall const& given, Worker& its_worker);
    BlockContext(BlockContext const&) = delete;
    BlockContext& operator=(BlockContext const&) = delete;
    ~BlockContext();

    /// Runs the worker's blocks until none is left.
    void run_blocks();
    void set_range(ThreadRange const& threads);

    static constexpr int no_vote = -1;

    /// `vote` is 0, 1 or `no_vote`. Afterwards, the caller must call `unwind` if `must_unwind` is set, and otherwise
    /// finds the sum of the votes in `votes`. Leaving that to the caller lets this function end in the switch of
    /// fibers, whose result it returns.
    bool sync_block(Index its_block, int thread, int vote, Where where);

    /// Does the job of `sync_block` without a vote, if the block's fibers form a ring. Returns whether they did.
    bool pass_in_ring();

    [[noreturn]] void unwind();

    std::uint64_t sync_warp(Caller caller, WarpCall const& warp_call);

    /// Lets other threads run. Returns after how many atomic operations the caller should look for a poll again.
    int poll(Caller caller, Poll const& poll);

    /// Must be called when the kernel returns for the last thread of `range`, or for a thread that has waited. Returns
    /// whether the caller's fiber has been given another `range`.
    bool end_range();

    /// Must be called when the kernel returns in `run_rows`, for a thread that has used shared memory and not waited.
    void leave_rows(Caller caller);

    /// Gives back the threads of `range` that have not run yet, apart from those of the caller's block.
    void interrupt(Caller caller);

    /// Says whether the kernel has asked for its position in the grid, and for its share of the elements.
    void note_questions(bool position, bool share) const;

    [[noreturn]] void fail(Caller caller, char const* condition, Where where) const;

    // Only a backend that checks may call these.
    void* checked_shared(void const* key, Index bytes, Index alignment);
    void check_atomic(Caller caller, AtomicAccess const& access);
    void check_fence(Scope scope);

    /// These are the threads to run, up to `last_thread` in each block. `block` is the position of the first block.
    ThreadRange range{};
    int last_thread;
    int votes = 0;
    bool must_unwind = false;
    /// While the fibers form a ring, this is the one that runs. Otherwise it is null.
    Fiber* ring = nullptr;
    Vec<4> block;
    View<std::byte> dynamic_shared;
    KernelCall const& call;
    Worker& worker;
    /// On the operating-system thread's own stack, the kernel's frames lie below this address.
    void const* top_of_stack = nullptr;

private:
    BlockExecutor& executor() { return executor_ != nullptr ? *executor_ : start_executor(); }
    BlockExecutor& start_executor();
    bool sync_block_slowly(Index its_block, int thread, int vote, Where where);

    BlockExecutor* executor_ = nullptr;
    bool in_rows_ = false;
};

} // namespace suri::detail::cpu
