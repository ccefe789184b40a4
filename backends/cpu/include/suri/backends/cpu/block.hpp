// What the threads of a block share on a CPU: memory, barriers and warps.
#pragma once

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

/// A launch as plain data. Each worker reads the first members, so they share a cache line with little else.
struct KernelCall {
    void (*run)(void const* closure, Span const& span, Context& context);
    void const* closure; ///< the kernel and its arguments, which are trivially copyable
    int threads;
    Index shared_bytes;
    Checks const* checks; ///< null unless the backend checks
    std::size_t closure_bytes;
    std::size_t closure_alignment;
    std::string_view label;
    WorkDiv<4> division;
    int rank;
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
    /// Runs those blocks of the `KernelCall`.
    static void run(void const* call, Index first, Index last);

    Context(Context const&) = delete;
    Context& operator=(Context const&) = delete;

    /// Returns how many threads passed true.
    int sync_block(Caller caller, bool predicate, Where where);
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

    Team& team();

    Team* team_ = nullptr;
};

} // namespace suri::detail::cpu
