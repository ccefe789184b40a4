#include "transport.hpp"
#include "gpus.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace suri::detail::mpi {

struct ControlChannel {
    explicit ControlChannel(MPI_Comm given) : channel(given) {}

    Channel channel;
    std::mutex mutex;
    bool is_closed = false;
    std::atomic<bool> has_ambiguous_grids = false; ///< The ranks may have confused equal grids with each other.
    std::atomic<int> waiting_threads = 0;
};

namespace {

/// Counts a thread while it waits for other ranks. Ambiguous grids do harm only if several threads wait at once.
class WaitingThread {
public:
    explicit WaitingThread(ControlChannel& control) : control_(control) {
        if (++control.waiting_threads > 1 && control.has_ambiguous_grids)
            control.channel.stop(
                "threads are at work on equal grids that they have made in an order that differs from rank "
                "to rank; make all grids on one thread, and then hand them to the others");
    }

    WaitingThread(WaitingThread const&) = delete;
    WaitingThread& operator=(WaitingThread const&) = delete;
    ~WaitingThread() { --control_.waiting_threads; }

private:
    ControlChannel& control_;
};

} // namespace

MpiTransport::MpiTransport(MPI_Comm given) : Channel(given), control_(std::in_place, given) {
    on_node = serialised([&] { return share_cores(communicator()); });
}

MpiTransport::MpiTransport(MpiTransport const& parent, std::string const& its_label)
    : Channel(parent.communicator()), control_(parent.control_) {
    on_node = parent.on_node;
    label = its_label;
    defers_free = true;
}

Transport& MpiTransport::vote(std::uint64_t* ballot) {
    has_several_threads(); // This counts the thread before it blocks, so that the mutex's holder knows of it.
    WaitingThread const waiting(*control_);
    std::unique_lock lock(control_->mutex);
    for (int round = 0; !control_->is_closed; ++round) {
        std::uint64_t words[ballot_words];
        std::copy_n(ballot, ballot_words, words);
        words[ballot_threads] = has_several_threads() ? 1 : 0;
        control_->channel.combine(words, ballot_words, Merge::max);
        control_->is_closed = words[ballot_threads] != 0 && words[ballot_leaver] == 0;
        bool const is_settled = words[ballot_leaver] != 0 || words[ballot_call] == ~words[ballot_call + 1] || round > 0;
        if (!control_->is_closed && is_settled) {
            std::copy_n(words, ballot_words, ballot);
            return control_->channel;
        }
        // A thread pool may have given each rank's first thread a different grid. Its other threads will arrive soon,
        // so this waits and votes again.
        if (!control_->is_closed)
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    lock.unlock();
    return Channel::vote(ballot);
}

void MpiTransport::wait() {
    WaitingThread const waiting(*control_);
    Channel::wait();
}

std::uint64_t MpiTransport::thread_order(std::string const& description) {
    long const thread = syscall(SYS_gettid); // Later threads have higher ids.
    std::lock_guard const lock(control_->mutex);
    auto& threads = threads_by_grid_[description];
    auto place = std::ranges::lower_bound(threads, thread);
    if (place == threads.end() || *place != thread)
        place = threads.insert(place, thread);
    return static_cast<std::uint64_t>(place - threads.begin());
}

Shared<Transport> MpiTransport::for_grid(std::string const& description) {
    constexpr Index most_communicators = 1000; // MPICH has 2048 in all.
    auto const order = thread_order(description);
    std::uint64_t words[] = {order, ~order, communicator_count() >= most_communicators ? 1U : 0U};
    combine(words, std::ssize(words), Merge::max);
    // Only the order of their threads tells equal grids apart, so one rank's first grid could be matched with another
    // rank's second.
    if (words[0] != ~words[1] && !control_->has_ambiguous_grids.exchange(true) && rank == 0)
        warn({"threads have made equal grids in an order that differs from rank to rank; unless they took turns in one "
              "order on all ranks, make all grids on one thread"});
    ++grids_;
    if (words[2] != 0)
        return {};
    return Shared<MpiTransport>(std::in_place, *this,
                                label.empty() ? join({"grid ", grids_}) : join({label, ".", grids_}));
}

void MpiTransport::expect_gpu() {
    finalise_before_gpu();
}

void const* MpiTransport::native() const {
    return has_several_threads() ? nullptr : static_cast<void const*>(&communicator());
}

// The notice goes through the control channel, because the ranks may be working on different grids.
void MpiTransport::stop(std::string const& message) {
    control_->channel.stop(message);
}

} // namespace suri::detail::mpi
