// What the threads of a block share on a CPU: memory, barriers and warps.
#pragma once

#include <suri/core/float_mode.hpp>
#include <suri/kernel/view.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail::cpu {

class Context;
class Team;

/// The blocks from `first` up to `last`, and in each of them `threads` threads from `first_thread` on.
struct Span {
    Index first;
    Index last;
    int first_thread;
    int threads;
};

/// How a backend that checks runs blocks.
struct Checks {
    int device = 0;
    int warp_size = 32;
    Index max_shared_bytes = 0;
    /// Of the order of blocks and threads; 0 for ascending.
    std::uint64_t (*seed)() = nullptr;
};

using RunThreads = void (*)(void const* body, Span const& span, Context& context);

/// A launch as plain data.
struct KernelCall {
    RunThreads run;
    void const* body; ///< the kernel and its arguments
    int threads;
    int rank;
    Checks const* checks; ///< null unless the backend checks
    WorkDiv<4> division;
    std::string_view label;
    FloatMode float_mode = FloatMode::of_this_thread(); ///< the launching thread's, which every worker takes
};

/// Which thread of a launch is calling.
struct Caller {
    Index block;
    int thread;
};

/// A lane's part in an operation of its warp.
struct WarpCall {
    enum class Kind : std::uint8_t { sync, ballot, shuffle };

    Kind kind;
    LaneMask mask;
    std::uint64_t value;
    int source; ///< the lane that a shuffle reads
    Where where;
};

/// The lane that a shuffle reads, by CUDA's rules. Throws unless the width fits the warp.
int shuffle_source(backend::Shuffle kind, int lane, int operand, int width, int warp_size);

/// One worker's part of a launch. A block's threads run as a plain loop until one has to wait for others. Only then
/// does a team of fibers take over the rest.
class Context {
public:
    /// Runs those blocks of the `KernelCall` at `data`.
    static void run(void const* data, Index first, Index last);

    Context(Context const&) = delete;
    Context& operator=(Context const&) = delete;

    /// Returns how many threads passed true.
    int sync_block(Index block, int thread, bool predicate, Where where);
    std::uint64_t sync_warp(Caller caller, WarpCall const& part);

    /// After the kernel has returned for a thread that has made one of those calls.
    void end_thread();

    [[noreturn]] void fail(Caller caller, char const* condition, Where where) const;

    /// Only where the backend checks: the block's variable for this key.
    void* checked_shared(void const* key, Index bytes, Index alignment);

    KernelCall const& call;
    View<std::byte> dynamic_shared;

private:
    explicit Context(KernelCall const& given);
    ~Context();

    Team& team() { return team_ != nullptr ? *team_ : start_team(); }
    Team& start_team();

    Team* team_ = nullptr;
};

} // namespace suri::detail::cpu
