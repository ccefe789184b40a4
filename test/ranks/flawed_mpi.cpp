// MPICH 4.0 compares unsigned numbers as signed ones. This gives any MPI that flaw, for all tests of this program.
#include "groups.hpp"

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
int MPI_Iallreduce(void const* from, void* to, int count, MPI_Datatype type, MPI_Op operation, MPI_Comm communicator,
                   MPI_Request* request) {
    bool const compares = operation == MPI_MAX || operation == MPI_MIN;
    if (compares && (type == MPI_UINT64_T || type == MPI_UNSIGNED_LONG || type == MPI_UNSIGNED_LONG_LONG))
        type = MPI_INT64_T;
    return PMPI_Iallreduce(from, to, count, type, operation, communicator, request);
}

namespace test {

TEST_CASE("extremes over ranks are right where the ranks' values differ in sign") {
    for (int const size : {2, 3, 8}) {
        auto const grid = st::make_grid<suri::AccDefault>({.ranks = group_of(size)},
                                                          st::Axis{.cells = 64, .length = 2, .origin = -1});
        auto const T = st::make_field<double>(grid, "T");
        st::assign(T, [](double x) { return x; });
        CHECK(st::max(T) == 63.0 / 64);
        CHECK(st::min(T) == -63.0 / 64);
    }
}

} // namespace test
