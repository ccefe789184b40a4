// These types describe a launch on a CPU as plain data.
#pragma once

#include <suri/core/float_mode.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail::cpu {

class BlockContext;
class UnclaimedBlocks;

/// Selects the blocks from `first` to `last - 1`, and in each of them the threads from `first_thread` on.
struct ThreadRange {
    Index first;
    Index last;
    int first_thread;
};

/// Identifies the calling thread within its launch.
struct Caller {
    Index block;
    int thread;
};

struct AtomicAccess {
    void const* address;
    int bytes;
    Scope scope;
    bool writes;
    Where where;
};

/// A backend that checks its kernels watches each launch through one of these. Only one thread calls it at a time.
class Checker {
public:
    /// Is called on each operating-system thread before that runs any of the launch.
    virtual void adopt_thread() = 0;
    /// Is called before a thread starts or resumes, and with a negative thread at the end of a block. Throws if the
    /// thread that ran last has done something wrong.
    virtual void switch_to(Caller caller) = 0;
    /// Is called for each atomic operation outside shared memory. Throws if its scope is too narrow.
    virtual void on_atomic(Caller caller, AtomicAccess const& access) = 0;
    /// Is called for each fence, and each atomic operation with a memory order, whose scope is wider than the block.
    virtual void on_fence() = 0;
    /// Is called when a whole block waits for memory to change.
    virtual void on_stall() = 0;
    virtual void on_questions(bool position, bool share) = 0;
    /// Returns what is wrong with an address at which a thread has faulted, as the end of a sentence.
    virtual std::string describe_fault(void const* address) = 0;
    /// Returns the label of the buffer that holds this address. It is empty if there is none.
    virtual std::string label_at(void const* address) = 0;

    int device = 0;
    int warp_size = 32;
    Index max_shared_bytes = 0;
    /// The seed sets the order of blocks and threads, and the first contents of shared memory.
    std::uint64_t seed = 0;

protected:
    ~Checker() = default;
};

/// `run_rows` takes at most this many threads along x at once.
inline constexpr Index longest_row = Index{1} << 22;

struct KernelCall {
    /// Runs the threads of the context's `range`, block by block. Returns early after a thread that has waited.
    void (*run_threads)(void const* body, BlockContext& context);
    /// Runs whole blocks that are neighbours along x, a row of threads at a time across all of them. Returns early
    /// after a thread that has waited or has used shared memory. It is null if the launch does not suit it.
    void (*run_rows)(void const* body, BlockContext& context);
    void const* body; ///< It holds the kernel and its arguments.
    int threads;
    int rank;
    /// This is true if `launch` has chosen the division, so that the kernel must ask for its share of the elements.
    bool on_extents;
    WorkDiv<4> division;
    std::string_view label;
    Checker* checker = nullptr;
    /// It is null unless a block may have to wait for a part of the launch that has not started.
    UnclaimedBlocks* unclaimed = nullptr;
    /// Every worker adopts the mode of the thread that launched the kernel.
    FloatMode float_mode = FloatMode::of_this_thread();
};

/// Runs the blocks from `first` to `last - 1` of the `KernelCall` at `data`.
void run_blocks(void const* data, Index first, Index last);

/// Returns the message for a launch on extents whose kernel has asked for its position, but never for its share.
std::string unshared_elements(KernelCall const& call);

} // namespace suri::detail::cpu
