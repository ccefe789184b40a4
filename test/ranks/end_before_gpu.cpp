// A GPU's runtime registers its teardown when it is first used, which may be after Suri has started MPI. MPI must end
// first all the same.
#include <suri/mpi.hpp>
#include <suri/stencil.hpp>

#include <cstdio>
#include <cstdlib>

namespace st = suri::stencil;

struct Shift {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T(1); }
};

int main() {
    st::rank_count();
    std::atexit([] {
        int has_ended = 0;
        MPI_Finalized(&has_ended);
        std::puts(has_ended != 0 ? "MPI has ended first" : "the GPU's runtime has ended first");
    });
    // This one outlives MPI.
    static auto const T =
        st::make_field<double>(st::make_grid<suri::AccFibers>(st::Axis{.cells = 8, .periodic = true}), "T");
    st::run(st::stage(Shift{}, T));
}
