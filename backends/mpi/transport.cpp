#include "transport.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <list>
#include <thread>

#if defined(OPEN_MPI) && __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

namespace suri::detail::mpi {
namespace {

enum Tag : std::uint8_t { data_tag, stop_tag };

/// MPI counts in `int`.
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

#ifdef MPIX_GPU_SUPPORT_CUDA
/// Asks MPICH, or one of its descendants, whether it takes the memory of this kind of GPU.
bool mpich_reaches(int kind) {
    int supported = 0;
    return MPIX_GPU_query_support(kind, &supported) == MPI_SUCCESS && supported != 0;
}
#endif

struct Farewell {
    MPI_Comm communicator;
    MPI_Request request = MPI_REQUEST_NULL;
    std::uint64_t ballot[ballot_words]{};
};

struct Registry {
    /// Frees the communicators that all ranks have left.
    void collect() {
        std::erase_if(farewells, [](Farewell& farewell) {
            int done = 0;
            MPI_Test(&farewell.request, &done, MPI_STATUS_IGNORE);
            return done != 0 && MPI_Comm_free(&farewell.communicator) == MPI_SUCCESS;
        });
    }

    std::vector<MpiTransport*> open;
    std::list<Farewell> farewells;
};

/// Never destroyed, since MPI may end after the program's static objects have.
Registry& registry() {
    static auto* const only = new Registry;
    return *only;
}

} // namespace

MpiTransport::MpiTransport(MPI_Comm given) {
    registry().collect();
    MPI_Comm_dup(given, &communicator_);
    MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(communicator_, &rank);
    MPI_Comm_size(communicator_, &count);
    on_node = share_cores(communicator_);
    registry().open.push_back(this);
}

MpiTransport::~MpiTransport() {
    leave();
}

// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): the registry waits for the request
void MpiTransport::leave() {
    if (communicator_ == MPI_COMM_NULL)
        return;
    if (busy > 0)
        stop(join({"rank ", rank, ": it has ended in the middle of a step"}));
    std::erase(registry().open, this);
    auto& farewell = registry().farewells.emplace_back(Farewell{std::exchange(communicator_, MPI_COMM_NULL)});
    farewell.ballot[ballot_words - 1] = static_cast<std::uint64_t>(count - rank);
    start_maximum(farewell.ballot, ballot_words, farewell.communicator, farewell.request);
}
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)

MPI_Comm MpiTransport::communicator() const {
    if (communicator_ == MPI_COMM_NULL)
        fail({"MPI has been finalised, so these ranks can no longer talk; call MPI_Finalize after the last use of a "
              "grid"});
    return communicator_;
}

void MpiTransport::send(void const* data, Index bytes, int peer) {
    in_chunks(static_cast<std::byte const*>(data), bytes, [&](std::byte const* from, int size) {
        MPI_Isend(from, size, MPI_BYTE, peer, data_tag, communicator(), &requests_.emplace_back());
    });
}

void MpiTransport::receive(void* data, Index bytes, int peer) {
    in_chunks(static_cast<std::byte*>(data), bytes, [&](std::byte* to, int size) {
        MPI_Irecv(to, size, MPI_BYTE, peer, data_tag, communicator(), &requests_.emplace_back());
    });
}

bool MpiTransport::poll() {
    int done = 0;
    MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
}

void MpiTransport::wait() {
    MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
    requests_.clear();
}

void MpiTransport::combine(std::uint64_t* words, Index size, Merge merge) {
    in_chunks(words, size, [&](std::uint64_t* part, int length) {
        MPI_Request request = MPI_REQUEST_NULL; // a blocking one would not match a farewell
        if (merge == Merge::max)
            start_maximum(part, length, communicator(), request);
        else
            MPI_Iallreduce(MPI_IN_PLACE, part, length, MPI_UINT64_T, merge == Merge::sum ? MPI_SUM : MPI_BOR,
                           communicator(), &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (merge == Merge::max)
            flip_top_bits(part, length);
    });
}

void MpiTransport::broadcast(void* data, Index bytes, int from) {
    in_chunks(static_cast<std::byte*>(data), bytes,
              [&](std::byte* part, int size) { MPI_Bcast(part, size, MPI_BYTE, from, communicator()); });
}

bool MpiTransport::reaches([[maybe_unused]] std::string_view memory) const {
    if (char const* const setting = std::getenv("SURI_MPI_STAGING");
        setting != nullptr && std::string_view(setting) == "1")
        return false;
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
    if (memory == "cuda")
        return MPIX_Query_cuda_support() == 1;
#endif
#if defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
    if (memory == "hip")
        return MPIX_Query_rocm_support() == 1;
#endif
#ifdef MPIX_GPU_SUPPORT_CUDA
    if (memory == "cuda")
        return mpich_reaches(MPIX_GPU_SUPPORT_CUDA);
#endif
#ifdef MPIX_GPU_SUPPORT_HIP // which Intel MPI and MPICH 3.4 lack
    if (memory == "hip")
        return mpich_reaches(MPIX_GPU_SUPPORT_HIP);
#endif
    return false;
}

bool MpiTransport::hears_of_stop(int limit, double seconds) const {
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

// The others may be anywhere, so the choice of who prints cannot wait for them. The root goes first, which spares a
// large job whose ranks all fail alike a notice from each to each.
void MpiTransport::stop(std::string const& message) {
    bool silent = hears_of_stop(count, rank == 0 ? 0.01 : 0.5);
    for (int peer = 0; peer < count && !silent; ++peer)
        if (peer != rank)
            MPI_Isend(nullptr, 0, MPI_BYTE, peer, stop_tag, communicator_, &requests_.emplace_back());
    silent = silent || hears_of_stop(rank, rank == 0 ? 0.05 : 0.5);
    if (silent)
        std::this_thread::sleep_for(std::chrono::seconds(30)); // the other's abort comes long before
    abort_job(message);
}

MpiTransport* widest_transport() {
    auto const& open = registry().open;
    return open.empty() ? nullptr : *std::ranges::max_element(open, {}, &MpiTransport::count);
}

void leave_all() {
    while (!registry().open.empty())
        registry().open.back()->leave();
    for (registry().collect(); !registry().farewells.empty(); registry().collect())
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
