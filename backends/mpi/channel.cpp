#include "channel.hpp"

#include "gpus.hpp"
#include "threads.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <list>

namespace suri::detail::mpi {
namespace {

enum Tag : std::uint8_t { data_tag, stop_tag };

/// Splits a transfer into parts, because MPI's counts have the type `int`.
template <class T>
void in_chunks(T* data, Index size, auto const& transfer) {
    constexpr Index most = (Index{1} << 30) / Index{sizeof(T)};
    for (Index done = 0; done < size; done += most)
        transfer(data + done, static_cast<int>(lesser(size - done, most)));
}

/// Some MPIs, such as MPICH 4.0, compare unsigned numbers as signed ones. With their top bit flipped, words have the
/// same order as signed numbers, which every MPI compares rightly. A second call flips them back.
void flip_top_bits(std::uint64_t* words, int count) {
    for (int i = 0; i < count; ++i)
        words[i] ^= std::uint64_t{1} << 63U;
}

/// Starts to replace each word by its largest value on any rank, with the top bit flipped.
void start_maximum(std::uint64_t* words, int count, MPI_Comm communicator, MPI_Request& request) {
    flip_top_bits(words, count);
    MPI_Iallreduce(MPI_IN_PLACE, words, count, MPI_INT64_T, MPI_MAX, communicator, &request);
}

/// The type and the operation of `Merge::totals`. The ranks may combine them in any order, since they are integers.
struct Totals {
    static void merge(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
        auto const* const others = static_cast<std::uint64_t const*>(from);
        auto* const words = static_cast<std::uint64_t*>(into);
        for (int i = 0; i < *count * Transport::total_words; ++i)
            words[i] = i % Transport::total_words == Transport::largest_word ? greater(words[i], others[i])
                                                                             : words[i] + others[i];
    }

    Totals() {
        serialised([&] {
            MPI_Type_contiguous(Transport::total_words, MPI_UINT64_T, &type);
            MPI_Type_commit(&type);
            MPI_Op_create(&merge, 1, &operation);
        });
    }

    Totals(Totals const&) = delete;
    Totals& operator=(Totals const&) = delete;

    ~Totals() {
        serialised([&] {
            MPI_Op_free(&operation);
            MPI_Type_free(&type);
        });
    }

    MPI_Datatype type = MPI_DATATYPE_NULL;
    MPI_Op operation = MPI_OP_NULL;
};

/// Holds a communicator that this rank no longer uses. The rank casts a last ballot on it, so that no other rank waits
/// in vain, and frees it once all ranks have done so.
struct ClosingCommunicator {
    // NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): a later call waits for the request
    bool try_free() {
        if (request == MPI_REQUEST_NULL) {
            ballot[ballot_leaver] = leaver;
            start_maximum(ballot, ballot_words, communicator, request);
        }
        int done = 0;
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        return done != 0 && MPI_Comm_free(&communicator) == MPI_SUCCESS;
    }
    // NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

    MPI_Comm communicator;
    std::uint64_t leaver;
    MPI_Request request = MPI_REQUEST_NULL;
    std::uint64_t ballot[ballot_words]{};
};

struct Registry {
    /// Frees the communicators that all ranks have left, and returns whether none remains.
    bool free_closed() {
        return serialised([&] {
            std::lock_guard const lock(mutex);
            closing.remove_if([](ClosingCommunicator& pending) { return pending.try_free(); });
            return closing.empty();
        });
    }

    std::recursive_mutex mutex;
    std::vector<Channel*> open;
    std::list<ClosingCommunicator> closing;
};

/// The registry is never destroyed, since MPI may end after the program's static objects have.
Registry& registry() {
    static auto* const only = new Registry;
    return *only;
}

// NOLINTNEXTLINE(cert-dcl50-cpp,modernize-avoid-variadic-functions,readability-non-const-parameter): MPI's signature
void stop_on_mpi_error(MPI_Comm* /*communicator*/, int* code, ...) {
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    int rank = 0;
    int kind = 0;
    MPI_Error_string(*code, text, &length);
    MPI_Error_class(*code, &kind);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    abort_job(join({"rank ", rank, ": MPI has failed: ", std::string_view(text),
                    kind == MPI_ERR_TRUNCATE || kind == MPI_ERR_IN_STATUS
                        ? "; a message may be longer than expected, if the ranks are out of step"
                        : ""}));
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know that a test ends a request
/// Calls `start(request)`, and waits for the request to complete.
void await(auto const& start) {
    MPI_Request request = MPI_REQUEST_NULL;
    serialised([&] { start(request); });
    wait_until([&] {
        int done = 0;
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        return done != 0;
    });
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

} // namespace

Channel::Channel(MPI_Comm given) {
    registry().free_closed();
    await([&](MPI_Request& request) { MPI_Comm_idup(given, &communicator_, &request); });
    serialised([&] {
        MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
        MPI_Comm_create_errhandler(&stop_on_mpi_error, &handler);
        MPI_Comm_set_errhandler(communicator_, handler);
        MPI_Errhandler_free(&handler);
        MPI_Comm_rank(communicator_, &rank);
        MPI_Comm_size(communicator_, &count);
    });
    std::lock_guard const lock(registry().mutex);
    registry().open.push_back(this);
}

Channel::~Channel() {
    bool const was_open = communicator_ != MPI_COMM_NULL;
    leave();
    if (was_open && !defers_free)
        registry().free_closed();
}

void Channel::leave() {
    if (communicator_ == MPI_COMM_NULL)
        return;
    if (busy > 0)
        stop(join({"rank ", rank, ": it has ended in the middle of a step"}));
    std::lock_guard const lock(registry().mutex);
    std::erase(registry().open, this);
    registry().closing.push_back(
        {std::exchange(communicator_, MPI_COMM_NULL), static_cast<std::uint64_t>(count - rank)});
}

MPI_Comm const& Channel::communicator() const {
    if (communicator_ == MPI_COMM_NULL)
        fail({"MPI has been finalised, so these ranks can no longer talk; call MPI_Finalize after the last use of a ",
              "grid"});
    return communicator_;
}

void Channel::send(void const* data, Index bytes, int peer) {
    in_chunks(static_cast<std::byte const*>(data), bytes, [&](std::byte const* from, int size) {
        MPI_Comm const own = communicator();
        expected_.push_back({peer, -1});
        serialised([&] { MPI_Isend(from, size, MPI_BYTE, peer, data_tag, own, &requests_.emplace_back()); });
    });
}

void Channel::receive(void* data, Index bytes, int peer) {
    in_chunks(static_cast<std::byte*>(data), bytes, [&](std::byte* to, int size) {
        MPI_Comm const own = communicator();
        expected_.push_back({peer, size});
        serialised([&] { MPI_Irecv(to, size, MPI_BYTE, peer, data_tag, own, &requests_.emplace_back()); });
    });
}

// MPI reports a message that is too long but accepts one that is too short, so this checks the sizes.
bool Channel::poll() {
    if (requests_.empty())
        return true;
    return serialised([&] {
        int done = 0;
        statuses_.resize(requests_.size());
        MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, statuses_.data());
        if (done == 0)
            return false;
        for (std::size_t i = 0; i < expected_.size(); ++i)
            check_size(expected_[i], statuses_[i]);
        requests_.clear();
        expected_.clear();
        return true;
    });
}

void Channel::check_size(Expected const& expected, MPI_Status const& status) {
    int bytes = -1;
    if (expected.bytes >= 0)
        MPI_Get_count(&status, MPI_BYTE, &bytes);
    if (bytes != expected.bytes)
        stop(join({"rank ", rank, ": rank ", expected.peer, " has sent ", bytes, " bytes where ", expected.bytes,
                   " were expected, so the ranks are out of step"}));
}

void Channel::wait() {
    if (!requests_.empty())
        wait_until([&] { return poll(); });
}

void Channel::complete(auto const& start) {
    MPI_Comm const own = communicator();
    if (in_use_.exchange(true))
        stop(join({"rank ", rank, ": two threads are using ", label.empty() ? "the same Ranks" : label,
                   " at once; make grids on one thread, give each thread its own, and pass ranks_of(grid) to calls ",
                   "such as sum_over_ranks"}));
    await([&](MPI_Request& request) { start(own, request); });
    in_use_ = false;
}

void Channel::combine(std::uint64_t* words, Index size, Merge merge) {
    if (merge == Merge::totals) {
        communicator(); // This throws if MPI has been finalised.
        Totals const totals;
        return complete([&](MPI_Comm own, MPI_Request& request) {
            MPI_Iallreduce(MPI_IN_PLACE, words, static_cast<int>(size / total_words), totals.type, totals.operation,
                           own, &request);
        });
    }
    in_chunks(words, size, [&](std::uint64_t* part, int length) {
        complete([&](MPI_Comm own, MPI_Request& request) {
            if (merge == Merge::max)
                start_maximum(part, length, own, request);
            else
                MPI_Iallreduce(MPI_IN_PLACE, part, length, MPI_UINT64_T, merge == Merge::sum ? MPI_SUM : MPI_BOR, own,
                               &request);
        });
        if (merge == Merge::max)
            flip_top_bits(part, length);
    });
}

void Channel::broadcast(void* data, Index bytes, int from) {
    in_chunks(static_cast<std::byte*>(data), bytes, [&](std::byte* part, int size) {
        complete([&](MPI_Comm own, MPI_Request& request) { MPI_Ibcast(part, size, MPI_BYTE, from, own, &request); });
    });
}

bool Channel::reaches(std::string_view memory) const {
    return sends_directly(is_gpu_aware(memory), rank, on_node);
}

bool Channel::receives_stop_notice(int limit, double seconds) const {
    double const end = MPI_Wtime() + seconds;
    do {
        int found = 0;
        MPI_Status status;
        MPI_Iprobe(MPI_ANY_SOURCE, stop_tag, communicator_, &found, &status);
        if (found != 0 && status.MPI_SOURCE < limit)
            return true;
        if (found != 0)
            MPI_Recv(nullptr, 0, MPI_BYTE, status.MPI_SOURCE, stop_tag, communicator_, MPI_STATUS_IGNORE);
        else
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } while (MPI_Wtime() < end);
    return false;
}

// Only one rank should print, but the others may be anywhere in the program, so they cannot be asked. A rank therefore
// listens briefly for a stop notice, and sends its own if none comes. The root listens for the shortest time. If all
// ranks fail alike, the root's notice then spares them from all sending to each other.
void Channel::stop(std::string const& message) {
    static std::mutex first_thread; // This mutex and the MPI lock stay locked until the process ends.
    MpiLock::lock();
    first_thread.lock();
    if (communicator_ == MPI_COMM_NULL)
        abort_job(message);
    bool silent = receives_stop_notice(count, rank == 0 ? 0.01 : 0.5);
    for (int peer = 0; peer < count && !silent; ++peer)
        if (peer != rank)
            MPI_Isend(nullptr, 0, MPI_BYTE, peer, stop_tag, communicator_, &requests_.emplace_back());
    silent = silent || receives_stop_notice(rank, rank == 0 ? 0.05 : 0.5);
    if (silent)
        // The rank that prints aborts the job long before this ends.
        std::this_thread::sleep_for(std::chrono::seconds(30));
    abort_job(message);
}

Index communicator_count() {
    std::lock_guard const lock(registry().mutex);
    return std::ssize(registry().open) + std::ssize(registry().closing);
}

Channel* largest_channel() {
    std::lock_guard const lock(registry().mutex);
    auto const& open = registry().open;
    return open.empty() ? nullptr : *std::ranges::max_element(open, {}, &Channel::count);
}

void leave_all() {
    while (!registry().open.empty())
        registry().open.back()->leave();
    while (!registry().free_closed())
        std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void abort_job(std::string const& message) {
    std::fflush(stdout);
    std::fprintf(stderr, "suri: %s\n", message.c_str());
    // MPICH's launcher drops any output that it has not passed on when it hears of the abort.
    std::this_thread::sleep_for(std::chrono::milliseconds(250));
    MPI_Abort(MPI_COMM_WORLD, 1);
    std::_Exit(1);
}

} // namespace suri::detail::mpi
