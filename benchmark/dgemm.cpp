#include "dgemm.hpp"

#include <cblas.h>

namespace {

void dgemm(benchmark::State& state) {
    // On a processor that it does not know, OpenBLAS falls back to the oldest kernel.
    std::string const kernel = openblas_get_corename();
    if (!bench::require(state, kernel != "Prescott", "set OPENBLAS_CORETYPE to this processor's best kernel"))
        return;
    bench::compare_dgemm<suri::AccOpenMp>(state, 0.7, [](auto const&, int n, double* a, double* b, double* c) {
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
    });
    state.counters["openblas_" + kernel + "_threads"] = openblas_get_num_threads();
}

SURI_COMPARISON(dgemm, 15);

} // namespace
