#include "random_problem.hpp"
#include "support/catch.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace test {

template <class Acc>
void check_random_problems(unsigned count, suri::Index longest) {
    for (unsigned seed = 0; seed < count; ++seed) {
        CAPTURE(seed);
        auto const solved = solve_random_problem<Acc>(seed, longest);
        INFO(solved.description);
        CHECK(solved.error < 1e-6);
        CHECK(solved.history.size() <= 60);
    }
}

TEST_CASE("random problems find their known solutions") {
    check_random_problems<suri::AccDefault>(is_optimised ? 200 : 25, 13);
#if !SURI_GPU_COMPILER
    check_random_problems<suri::AccFibers>(is_optimised ? 8 : 2, 7);
#endif
}

#if defined(SURI_HAS_OPENMP) && !SURI_GPU_COMPILER
TEST_CASE("a solve gives the same bits on any threads") {
    int const threads = omp_get_max_threads();
    suri::Index const longest = is_optimised ? 60 : 30;
    for (unsigned seed = 1; seed <= (is_optimised ? 6U : 1U); ++seed) {
        CAPTURE(seed);
        omp_set_num_threads(1);
        auto const alone = solve_random_problem<suri::AccDefault>(seed, longest);
        omp_set_num_threads(3);
        auto const shared = solve_random_problem<suri::AccDefault>(seed, longest);
        CHECK((shared.values == alone.values));
        CHECK(shared.history == alone.history);
    }
    omp_set_num_threads(threads);
}
#endif

} // namespace test
