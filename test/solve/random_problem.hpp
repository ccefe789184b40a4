// Random implicit problems with known solutions. The tests on ranks use them too.
#pragma once

#include <suri/solve.hpp>

namespace test {

#ifdef NDEBUG
inline constexpr bool is_optimised = true;
#else
inline constexpr bool is_optimised = false; // The solver is then a hundred times slower.
#endif

struct Solved {
    std::vector<double> values; ///< Only the root has these.
    std::vector<double> history;
    double error = 0; ///< This is the largest distance from the known solution, but for a constant if that is free.
    std::string description;
};

/// The seed chooses the sizes, walls, location, coefficients, mask, order and nonlinearity. No axis has more than
/// `longest` cells.
template <suri::Backend Acc>
Solved solve_random_problem(unsigned seed, suri::Index longest, suri::stencil::Split const& split = {});

/// Solves a problem that is coupled along one axis, on a CPU. Its `error` is the true relative residual. With
/// `hides_source`, the equations are the same, but the stencil must give all of the right side.
Solved solve_random_columns(unsigned seed, bool hides_source, suri::stencil::Split const& split = {});

} // namespace test
