#include "transport.hpp"

#include "threads.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>

namespace suri::detail::mpi {

struct Lobby {
    explicit Lobby(MPI_Comm given) : channel(given) {}

    Channel channel;
    std::mutex mutex;
    bool is_closed = false;
    std::atomic<bool> has_unclear_grids = false; ///< whether the ranks may have taken equal grids for each other
    std::atomic<int> callers = 0;
};

namespace {

/// Counts a thread while it waits for other ranks. If threads take turns, it does not matter which has made a grid.
class Caller {
public:
    explicit Caller(Lobby& lobby) : lobby_(lobby) {
        if (++lobby.callers > 1 && lobby.has_unclear_grids)
            lobby.channel.stop(
                "threads are at work on equal grids that they have made in an order that differs from rank "
                "to rank; make all grids on one thread, and then hand them to the others");
    }

    Caller(Caller const&) = delete;
    Caller& operator=(Caller const&) = delete;
    ~Caller() { --lobby_.callers; }

private:
    Lobby& lobby_;
};

} // namespace

MpiTransport::MpiTransport(MPI_Comm given) : Channel(given), lobby_(std::in_place, given) {
    on_node = serialised([&] { return share_cores(communicator()); });
}

MpiTransport::MpiTransport(MpiTransport const& parent, std::string const& its_label)
    : Channel(parent.communicator()), lobby_(parent.lobby_) {
    on_node = parent.on_node;
    label = its_label;
    leaves_later = true;
}

Transport& MpiTransport::vote(std::uint64_t* ballot) {
    has_several_threads(); // before the wait for the lobby, so that the thread that has it can know of this one
    Caller const caller(*lobby_);
    std::unique_lock lock(lobby_->mutex);
    for (int round = 0; !lobby_->is_closed; ++round) {
        std::uint64_t words[ballot_words];
        std::copy_n(ballot, ballot_words, words);
        words[ballot_threads] = has_several_threads() ? 1 : 0;
        lobby_->channel.combine(words, ballot_words, Merge::max);
        lobby_->is_closed = words[ballot_threads] != 0 && words[ballot_leaver] == 0;
        bool const is_settled = words[ballot_leaver] != 0 || words[ballot_call] == ~words[ballot_call + 1] || round > 0;
        if (!lobby_->is_closed && is_settled) {
            std::copy_n(words, ballot_words, ballot);
            return lobby_->channel;
        }
        // A pool may have given different grids to the ranks' first threads. Its other threads will be here soon.
        if (!lobby_->is_closed)
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    lock.unlock();
    return Channel::vote(ballot);
}

void MpiTransport::wait() {
    Caller const caller(*lobby_);
    Channel::wait();
}

std::uint64_t MpiTransport::seniority(std::string const& description) {
    long const thread = syscall(SYS_gettid); // which rises with each new thread
    std::lock_guard const lock(lobby_->mutex);
    auto& makers = makers_[description];
    auto place = std::ranges::lower_bound(makers, thread);
    if (place == makers.end() || *place != thread)
        place = makers.insert(place, thread);
    return static_cast<std::uint64_t>(place - makers.begin());
}

Shared<Transport> MpiTransport::for_grid(std::string const& description) {
    constexpr Index most_communicators = 1000; // MPICH has 2048 in all
    auto const age = seniority(description);
    std::uint64_t words[] = {age, ~age, communicator_count() >= most_communicators ? 1U : 0U};
    combine(words, std::ssize(words), Merge::max);
    // Nothing else tells equal grids apart, so one rank's first could be taken for another rank's second.
    if (words[0] != ~words[1] && !lobby_->has_unclear_grids.exchange(true) && rank == 0)
        warn({"threads have made equal grids in an order that differs from rank to rank; unless they took turns in one "
              "order on all ranks, make all grids on one thread"});
    ++grids_;
    if (words[2] != 0)
        return {};
    return Shared<MpiTransport>(std::in_place, *this,
                                label.empty() ? join({"grid ", grids_}) : join({label, ".", grids_}));
}

void const* MpiTransport::native() const {
    return has_several_threads() ? nullptr : static_cast<void const*>(&communicator());
}

void MpiTransport::lock() {
    Serialiser::lock();
}

void MpiTransport::unlock() {
    Serialiser::unlock();
}

// The ranks may be at work on different grids.
void MpiTransport::stop(std::string const& message) {
    lobby_->channel.stop(message);
}

} // namespace suri::detail::mpi
