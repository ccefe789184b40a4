#include "progress.hpp"

#include "mix.hpp"
#include <suri/backends/cpu/host.hpp>
#include <suri/backends/cpu/sanitizers.hpp>
#include <suri/core/process_wide.hpp>

#include <mutex>
#include <span>
#include <vector>

namespace suri::detail::cpu {

struct SURI_PROCESS_WIDE AllWorkers {
    /// Every launch counts its workers. The first threads each own a counter, which they change without a locked
    /// instruction. Any later threads share the rest.
    struct alignas(64) Counter {
        std::atomic<int> running{0};
    };

    static constexpr std::size_t owned = 448;
    static constexpr std::size_t shared = 64;

    Counter counters[owned + shared];
    std::atomic<std::size_t> threads{0};
    std::mutex mutex;
    std::vector<StalledWorker const*> stalled;
};

namespace {

struct ThisThread {
    void count(int change) const {
        if (owns_counter)
            counter->store(counter->load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
        else
            counter->fetch_add(change, std::memory_order_relaxed);
    }

    std::atomic<int>* counter = nullptr;
    bool owns_counter = false;
    /// A kernel may launch another kernel, and then its thread still counts once.
    int launches = 0;
};

thread_local ThisThread this_worker;

} // namespace

std::optional<Progress> BlockProgress::add(int thread, int warp, Poll const& poll, std::uint64_t state,
                                           int live_threads) {
    // A thread whose state never repeats may be counting its polls. It has to wait for this many to be believed.
    // ASan moves frames from call to call, so that no state repeats, and makes each poll slow.
    Index const long_wait = under_asan() ? 1 << 12 : 1 << 18;
    auto& own = threads_[thread];
    own.spins = own.spins || Clock::now() - own.resumed < own.patience * std::chrono::nanoseconds(500);
    // The two are forgotten separately, or a thread that counts its polls would find an old value new again.
    for (auto* const seen : {&own.findings, &own.states})
        if (seen->size() > 8192)
            seen->clear();
    auto const finding =
        mix(mix(mix(0, reinterpret_cast<std::uintptr_t>(poll.access.address)), poll.found), poll.operand);
    bool const is_news = own.findings.insert(finding).second || live_threads != live_threads_;
    bool const is_new_state = own.states.insert(mix(finding, state)).second;
    note(is_news ? Progress::news : is_new_state ? Progress::unclear : Progress::none);
    live_threads_ = live_threads;
    polling_warps_ |= 1U << static_cast<unsigned>(warp);

    // All other threads of the block have had a turn since this thread's last poll.
    bool const has_news = std::exchange(own.news, news_) != news_;
    bool const has_moved = std::exchange(own.motions, motions_) != motions_;
    own.operations_without_news = has_news ? 0 : own.operations_without_news + own.patience;
    own.patience = is_new_state ? lesser(2 * own.patience + 1, 8191) : 17;
    if (has_moved && own.operations_without_news < long_wait)
        return std::nullopt;
    return std::exchange(since_stall_, Progress::none);
}

int BlockProgress::resume(int thread, Poll const& poll) {
    void const* const address = poll.access.address;
    auto const value = poll.access.bytes == 4
                           ? __atomic_load_n(static_cast<std::uint32_t const*>(address), __ATOMIC_RELAXED)
                           : __atomic_load_n(static_cast<std::uint64_t const*>(address), __ATOMIC_RELAXED);
    note(value != poll.found ? Progress::news : Progress::none);
    auto& own = threads_[thread];
    own.resumed = Clock::now();
    return own.patience;
}

[[gnu::noinline]] SURI_NO_SANITIZE std::uint64_t hash_of_stack(void const* top) {
    std::uint64_t hash = 0;
    for (auto const* word = static_cast<std::uintptr_t const volatile*>(__builtin_frame_address(0)); word < top; ++word)
        hash = (hash ^ hash >> 32U ^ *word) * 0x9E3779B97F4A7C15;
    return hash;
}

void LastProgress::note(Progress progress, Clock::time_point now) {
    if (progress != Progress::none)
        unclear = now;
    if (progress == Progress::news)
        news = now;
}

RunningWorker::RunningWorker() {
    auto& self = this_worker;
    if (self.counter == nullptr) {
        auto& all = process_wide<AllWorkers>();
        std::size_t const number = all.threads++;
        self.owns_counter = number < AllWorkers::owned;
        self.counter =
            &all.counters[self.owns_counter ? number : AllWorkers::owned + number % AllWorkers::shared].running;
    }
    if (self.launches++ == 0)
        self.count(1);
}

RunningWorker::~RunningWorker() {
    if (auto& self = this_worker; --self.launches == 0)
        self.count(-1);
}

RunningWorker::Pause::Pause() {
    if (this_worker.launches > 0)
        this_worker.count(-1);
}

RunningWorker::Pause::~Pause() {
    if (this_worker.launches > 0)
        this_worker.count(1);
}

StalledWorker::StalledWorker() : reported_(Clock::now()) {
    own_.note(Progress::news, reported_);
    auto& all = process_wide<AllWorkers>();
    std::lock_guard const lock(all.mutex);
    all.stalled.push_back(this);
}

StalledWorker::~StalledWorker() {
    auto& all = process_wide<AllWorkers>();
    std::lock_guard const lock(all.mutex);
    std::erase(all.stalled, this);
}

LastProgress StalledWorker::report(Progress progress, Clock::time_point now) {
    // After this long without a report, a worker has been working, or the process was stopped in a debugger.
    constexpr std::chrono::milliseconds silence(500);
    auto& all = process_wide<AllWorkers>();
    std::lock_guard const lock(all.mutex);
    own_.note(now - std::exchange(reported_, now) > silence ? Progress::news : progress, now);
    int working = 0;
    for (auto const& counter :
         std::span(all.counters).first(all.threads < AllWorkers::owned ? all.threads.load() : std::size(all.counters)))
        working += counter.running.load(std::memory_order_relaxed);
    for (auto const* const worker : all.stalled) {
        working -= now - worker->reported_ <= silence ? 1 : 0;
        all_ = {greater(all_.unclear, worker->own_.unclear), greater(all_.news, worker->own_.news)};
    }
    all_.note(working > 0 ? Progress::news : Progress::none, now);
    return all_;
}

std::chrono::seconds deadlock_time() {
    static std::chrono::seconds const time(number_from_environment("SURI_DEADLOCK_SECONDS", 3, 0, 1'000'000));
    return time;
}

} // namespace suri::detail::cpu
