// These classes keep track of the blocks that have yet to run.
#pragma once

#include <suri/backends/cpu/kernel_call.hpp>

#include <mutex>
#include <optional>
#include <vector>

namespace suri::detail::cpu {

/// Lists the blocks of a launch that no worker has begun. A worker whose blocks wait for those can then run them
/// itself.
class UnclaimedBlocks {
public:
    explicit UnclaimedBlocks(Index count) : ranges_{{0, count, 0}} {}

    /// Claims the lowest run of unclaimed blocks from `first` to `last - 1`, if there is one.
    std::optional<ThreadRange> claim(Index first, Index last);

private:
    std::mutex mutex_;
    std::vector<ThreadRange> ranges_;
};

/// Holds the work that one worker has left, and chooses its order.
class BlockList {
public:
    BlockList(KernelCall const& call, Index first, Index last);

    /// Removes the threads that should run next, if any are left. On a backend that checks, those are one block.
    std::optional<ThreadRange> take();

    /// Makes these threads the next to run.
    void put_back(ThreadRange const& range);

    /// Finds work for a worker whose blocks all wait, and returns whether there is any. A GPU starts its blocks in
    /// ascending order, and kernels that wait for earlier blocks rely on that. So from now on, this list does too.
    bool find_more();

    /// This is true until a thread has waited or has used shared memory.
    bool runs_rows;

private:
    /// Steps through the numbers below `count`, in an order that the seed sets.
    class Permutation {
    public:
        Permutation(Index count, std::uint64_t seed);
        Index next() { return std::exchange(at_, at_ >= count_ - step_ ? at_ - (count_ - step_) : at_ + step_); }

    private:
        Index count_;
        Index at_ = 0;
        Index step_ = 1;
    };

    std::optional<ThreadRange> take_in_seeded_order();

    KernelCall const& call_;
    Index first_;
    Index last_;
    /// `run_rows` leaves at most three ranges, on top of the blocks that it has not been given.
    ThreadRange stack_[4]{};
    int depth_ = 0;

    std::optional<Permutation> order_;
    Index taken_ = 0;
    /// Once the order has become ascending, this says which blocks were taken before.
    std::vector<bool> skipped_;
};

} // namespace suri::detail::cpu
