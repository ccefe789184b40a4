#pragma once

#include "block_list.hpp"
#include "progress.hpp"

#include <memory>

namespace suri::detail::cpu {

/// This is thrown to unwind a thread because another thread has failed.
struct Cancelled {};

/// Runs one worker's part of a launch, normally one block after another on the calling thread.
///
/// A block may wait for a block that has not started. Its shared memory is thread-local, so the other block cannot run
/// on the same operating-system thread. The worker then starts a helper thread for the remaining blocks. Its threads
/// take turns, so that the worker still runs only one block at any moment.
class Worker {
public:
    Worker(KernelCall const& call, Index first, Index last);
    Worker(Worker const&) = delete;
    Worker& operator=(Worker const&) = delete;
    ~Worker();

    void run();

    /// Returns the threads to run next. After a failure, there are none.
    std::optional<ThreadRange> take();

    /// Lets other blocks run, because the caller's whole block waits for memory to change. `progress` is what that
    /// block has achieved since it last called this. Throws in a deadlock, or if another block has failed.
    void stall(Caller caller, Where where, Progress progress);

    bool has_helpers() const;

    BlockList blocks;

private:
    class Turns;

    void run_on_this_thread();

    KernelCall const& call_;
    RunningWorker running_;
    std::unique_ptr<Turns> turns_; ///< It is null until the first stall.
};

} // namespace suri::detail::cpu
