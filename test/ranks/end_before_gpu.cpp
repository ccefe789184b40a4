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

struct Solver {
    ~Solver() { st::gather(T); }

    st::Field<double, 1, suri::AccFibers> T =
        st::make_field<double>(st::make_grid<suri::AccFibers>(st::Axis{.cells = 8, .periodic = true}), "T");
};

int main() {
    st::rank_count();
    std::atexit([] {
        int has_ended = 0;
        MPI_Finalized(&has_ended);
        std::puts(has_ended != 0 ? "MPI has ended first" : "the GPU's runtime has ended first");
    });
    // An object that is made after its grid can still communicate as it is destroyed.
    static Solver const solver;
    st::run(st::stage(Shift{}, solver.T));
}
