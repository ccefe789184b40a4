// Reaches the job's ranks through suri::mpi if that is linked, and otherwise acts as a lone process.
#include <suri/ranks/collective.hpp>
#include <suri/ranks/ranks.hpp>

#include <cstdio>
#include <cstdlib>

// suri::mpi defines these. Without it, they are null.
extern "C" {
[[gnu::weak]] void suri_mpi_world(suri::detail::Shared<suri::detail::Transport>* world);
[[gnu::weak]] int suri_mpi_world_rank();
[[gnu::weak]] int suri_mpi_world_count();
[[gnu::weak]] void suri_mpi_stop(char const* cause);
}

namespace suri {

stencil::Ranks stencil::all_ranks() {
    detail::Shared<detail::Transport> world;
    if (suri_mpi_world != nullptr)
        suri_mpi_world(&world);
    return Ranks(world);
}

int stencil::rank_number() {
    return suri_mpi_world_rank == nullptr ? 0 : suri_mpi_world_rank();
}

int stencil::rank_count() {
    return suri_mpi_world_count == nullptr ? 1 : suri_mpi_world_count();
}

void stencil::stop_all_ranks(std::string_view cause) {
    std::string const text(cause);
    if (suri_mpi_stop != nullptr)
        suri_mpi_stop(text.c_str()); // This returns if the job has only one rank.
    std::fprintf(stderr, "suri: rank 0: %s\n", text.c_str());
    std::fflush(nullptr);
    std::_Exit(1);
}

void detail::take_from_root(Transport& ranks, void* value, Index bytes) {
    agree(ranks, join({"from_root of ", bytes, " bytes"}));
    ranks.broadcast(value, bytes, 0);
}

} // namespace suri
