// Starts and ends MPI, and defines the weak symbols through which the rest of Suri finds this library.
#include "gpus.hpp"
#include "threads.hpp"
#include "transport.hpp"

#include <suri/ranks/collective.hpp>

#include <cstdlib>
#include <exception>

namespace suri::detail::mpi {
namespace {

bool is_running() {
    int began = 0;
    int ended = 0;
    MPI_Initialized(&began);
    MPI_Finalized(&ended);
    return began != 0 && ended == 0;
}

void require_running() {
    if (!is_running())
        fail({"MPI has been finalised; call MPI_Finalize after the last use of Suri"});
}

/// Returns only if there are no other ranks to stop.
void stop_job(char const* cause) {
    int rank = 0;
    int count = 1;
    if (is_running()) {
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
        MPI_Comm_size(MPI_COMM_WORLD, &count);
    }
    if (count == 1)
        return;
    auto const message = join({"rank ", rank, ": ", cause});
    if (auto* const channel = largest_channel())
        channel->stop(message);
    abort_job(message);
}

void stop_on_uncaught_errors() {
    static std::terminate_handler const earlier = std::set_terminate([] {
        try {
            if (auto const error = std::current_exception())
                std::rethrow_exception(error);
        } catch (std::exception const& error) {
            stop_job(error.what());
        } catch (...) {
            stop_job("an exception of an unknown type");
        }
        earlier();
    });
}

void finalise() {
    if (is_running())
        MPI_Finalize();
}

struct Job {
    int rank = 0;
    int count = 1;
    bool started_here = false;
};

/// Starts MPI, unless the program has already done so.
Job const& join_job() {
    static Job const job = [] {
        int began = 0;
        MPI_Initialized(&began);
        if (began == 0) {
            // Without a launcher, Open MPI would start a helper process, which takes time and a network.
            setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
            int provided = 0;
            MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
            std::atexit(&finalise);
        }
        require_running();

        // MPI_Finalize first deletes the attributes of this communicator, whoever calls it.
        int key = 0;
        auto const at_end = [](MPI_Comm, int, void*, void*) {
            leave_all();
            return MPI_SUCCESS;
        };
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, at_end, &key, nullptr);
        MPI_Comm_set_attr(MPI_COMM_SELF, key, nullptr);
        stop_on_uncaught_errors();
        Job found{.started_here = began == 0};
        MPI_Comm_rank(MPI_COMM_WORLD, &found.rank);
        MPI_Comm_size(MPI_COMM_WORLD, &found.count);
        return found;
    }();
    return job;
}

Shared<Transport> transport_for(MPI_Comm communicator) {
    join_job();
    int count = 0;
    int is_inter = 0;
    require_running();
    serialised([&] {
        if (communicator == MPI_COMM_NULL || MPI_Comm_test_inter(communicator, &is_inter) != MPI_SUCCESS ||
            is_inter != 0)
            fail(
                {"ranks_of: the communicator is null, or an intercommunicator; pass one that this process is part of"});
        MPI_Comm_size(communicator, &count);
    });
    if (count == 1)
        return {};
    return Shared<MpiTransport>(std::in_place, communicator);
}

Shared<Transport> const& world() {
    static auto const only = transport_for(MPI_COMM_WORLD);
    return only;
}

/// Starting MPI involves all ranks anyway, so they make the job's transport at the same time. A rank can then exit
/// before its first grid without leaving the others waiting.
Job const& place_in_job() {
    if (join_job().started_here)
        world();
    return join_job();
}

} // namespace

// The handlers run in reverse order, and the GPU's runtime has registered its own by now.
void finalise_before_gpu() {
    [[maybe_unused]] static bool const once = join_job().started_here && std::atexit(&finalise) == 0;
}

} // namespace suri::detail::mpi

suri::stencil::Ranks suri::stencil::ranks_of(MPI_Comm communicator) {
    // Duplicating a communicator would wait for ever for a rank that has exited, so the ranks check in first.
    if (int likeness = MPI_UNEQUAL;
        detail::mpi::join_job().started_here && communicator != MPI_COMM_NULL && detail::mpi::world()) {
        detail::mpi::serialised([&] { MPI_Comm_compare(communicator, MPI_COMM_WORLD, &likeness); });
        if (likeness != MPI_UNEQUAL)
            detail::agree(*detail::mpi::world(), "ranks_of a communicator");
    }
    return Ranks(detail::mpi::transport_for(communicator));
}

extern "C" {

void suri_mpi_world(suri::detail::Shared<suri::detail::Transport>* world) {
    *world = suri::detail::mpi::world();
}

/// `communicator` is a Fortran handle.
void suri_mpi_ranks_of(int communicator, suri::detail::Shared<suri::detail::Transport>* ranks) {
    if (!suri::detail::mpi::is_running())
        suri::detail::fail({"a communicator was given, but MPI is not running; call MPI_Init first"});
    MPI_Comm const found = MPI_Comm_f2c(communicator);
    if (found == MPI_Comm{})
        suri::detail::fail({communicator, " is no communicator's handle; in C, pass the result of MPI_Comm_c2f"});
    *ranks = state_of(suri::stencil::ranks_of(found));
}

int suri_mpi_world_rank() {
    return suri::detail::mpi::place_in_job().rank;
}

int suri_mpi_world_count() {
    return suri::detail::mpi::place_in_job().count;
}

void suri_mpi_stop(char const* cause) {
    suri::detail::mpi::stop_job(cause);
}

/// Asks the launcher's environment, since the program may choose a device before it starts MPI.
int suri_mpi_rank_on_node() {
    for (char const* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                             "PALS_LOCAL_RANKID", "FLUX_TASK_LOCAL_ID", "SLURM_LOCALID"})
        if (char const* const text = std::getenv(name))
            return static_cast<int>(std::strtoul(text, nullptr, 10) & 0xffffU);
    return 0;
}
}
