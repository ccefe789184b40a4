// These classes tell a thread that waits for others from one that works, and waiting from a deadlock.
#pragma once

#include <suri/backends/cpu/block.hpp>

#include <atomic>
#include <chrono>
#include <map>
#include <optional>
#include <unordered_set>

namespace suri::detail::cpu {

using Clock = std::chrono::steady_clock;

enum class Progress : std::uint8_t {
    /// A thread has come back to a state that it was in before, with the same registers and stack. It will repeat
    /// itself until some other thread changes memory.
    none,
    /// Threads still compute, but their polls find nothing new. They may be counting their polls, or be at useful work.
    unclear,
    /// A poll has found a new value, or a thread has ended.
    news,
};

/// Judges the progress of one block from the polls of its threads.
class BlockProgress {
public:
    void start_block() {
        threads_.clear();
        polling_warps_ = 0;
        since_stall_ = Progress::news;
    }

    /// A warp that exchanges values may be at work for a thread that polls, unless it polls itself.
    void note_warp_operation(int warp) {
        if ((polling_warps_ >> static_cast<unsigned>(warp) & 1U) == 0)
            note(Progress::unclear);
    }

    /// Records a poll. `state` is a hash of the thread's registers and stack. If the whole block seems to wait, returns
    /// the progress that it has made since it last did.
    std::optional<Progress> add(int thread, int warp, Poll const& poll, std::uint64_t state, int live_threads);

    /// Must be called when the thread resumes. Returns after how many atomic operations it should look for a poll
    /// again.
    int resume(int thread, Poll const& poll);

    /// Returns whether the thread does hardly anything between its atomics. Otherwise it may be at work even if its
    /// state repeats, because it may keep its progress in memory.
    bool spins(int thread) { return threads_[thread].spins; }

private:
    struct History {
        std::unordered_set<std::uint64_t> findings;
        std::unordered_set<std::uint64_t> states;
        int patience = 61;
        Clock::time_point resumed;
        bool spins = false;
        Index operations_without_news = 0;
        // These were the block's counts at the thread's last poll.
        Index news = 0;
        Index motions = 0;
    };

    void note(Progress progress) {
        news_ += progress == Progress::news ? 1 : 0;
        motions_ += progress != Progress::none ? 1 : 0;
        since_stall_ = greater(since_stall_, progress);
    }

    std::map<int, History> threads_;
    std::uint32_t polling_warps_ = 0;
    int live_threads_ = 0;
    Index news_ = 0;
    Index motions_ = 0; ///< This counts progress of any kind.
    Progress since_stall_ = Progress::news;
};

/// Returns a hash of the stack from the caller's frame up to `top`. The caller must have saved all registers in its
/// frame.
std::uint64_t hash_of_stack(void const* top);

/// Holds the last times at which some threads have made progress.
struct LastProgress {
    void note(Progress progress, Clock::time_point now);

    Clock::time_point unclear; ///< This counts news too.
    Clock::time_point news;
};

/// While this exists, the calling thread counts as one that runs a kernel.
class RunningWorker {
public:
    RunningWorker();
    RunningWorker(RunningWorker const&) = delete;
    RunningWorker& operator=(RunningWorker const&) = delete;
    ~RunningWorker();

    /// While this exists, the calling thread does not count, because it waits for another worker to end.
    class Pause {
    public:
        Pause();
        Pause(Pause const&) = delete;
        Pause& operator=(Pause const&) = delete;
        ~Pause();
    };
};

/// A running worker has one of these once its blocks have had to wait for memory to change.
class StalledWorker {
public:
    StalledWorker();
    StalledWorker(StalledWorker const&) = delete;
    StalledWorker& operator=(StalledWorker const&) = delete;
    ~StalledWorker();

    /// Says that this worker still waits, and what it has achieved since its last report. Returns the last progress of
    /// any worker in the process. A worker that does not report counts as making progress all the time.
    LastProgress report(Progress progress, Clock::time_point now);

private:
    LastProgress own_;
    LastProgress all_;
    Clock::time_point reported_;
};

/// Returns for how long all workers may go without progress. SURI_DEADLOCK_SECONDS sets that, and 0 means for ever.
std::chrono::seconds deadlock_time();

} // namespace suri::detail::cpu
