// Random implicit problems with known solutions. The tests on ranks use them too.
#pragma once

#include <suri/solve.hpp>

namespace test {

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

} // namespace test
