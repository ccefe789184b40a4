// Chooses which cells of each axis join in the next coarser level.
//
// A point smoother leaves an error smooth only along the axes of the strongest coupling, which are those of the
// thinnest cells. So two cells join only if they are among the thinnest, on any axis. Flat and stretched cells thus
// become cubes from level to level. This is known as conditional semi-coarsening.
#pragma once

#include <suri/core/vec.hpp>

#include <array>

#include <vector>

namespace suri::detail::solver {

/// Describes one axis of a level.
struct AxisCells {
    Index count() const { return std::ssize(widths); }

    /// These are divided by the square root of the axis's diffusivity. They are infinite if it has none.
    std::vector<double> widths;
    /// Cells of one class have equal coefficients, wherever they lie along the other axes. Classes count from 0.
    std::vector<Index> classes;
    bool periodic = false;
};

using LevelCells = std::array<AxisCells, 3>;

/// Describes how the cells of one axis join. Its functions take any index, also beyond the ends of the axis.
class Joining {
public:
    Joining() = default;
    /// Neighbours join if their widths add up to at most `widest`.
    Joining(AxisCells const& fine, double widest);

    Index first_of(Index coarse_cell) const;
    Index parent_of(Index fine_cell) const;

    /// Returns how far the coarse cell's centre lies from the fine cell's, as a fraction of the way to its partner.
    double fraction(Index fine_cell) const;

    AxisCells coarse;

private:
    void classify(AxisCells const& fine);

    std::vector<Index> first_{0};
    std::vector<Index> parent_;
    std::vector<double> fractions_;
};

/// Returns the joinings for each level but the coarsest, which has one cell along each axis that has any coupling.
std::vector<std::array<Joining, 3>> plan_levels(LevelCells cells);

} // namespace suri::detail::solver
