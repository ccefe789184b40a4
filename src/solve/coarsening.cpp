// Pairs the cells of an axis, and works out which coarse cells have equal coefficients.
#include "coarsening.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace suri::detail::solver {
namespace {

/// Looks an index up in a table that repeats after `period` entries, and rises by `rise` each time.
template <class T>
T repeating(std::vector<T> const& table, Index period, T rise, Index i) {
    Index const within = (i % period + period) % period;
    Index const turns = (i - within) / period;
    return table[static_cast<std::size_t>(within)] + rise * static_cast<T>(turns);
}

double thinnest_pair(LevelCells const& cells) {
    double thinnest = HUGE_VAL;
    for (auto const& axis : cells)
        for (std::size_t i = 1; i < axis.widths.size(); ++i)
            thinnest = std::min(thinnest, axis.widths[i - 1] + axis.widths[i]);
    return thinnest;
}

} // namespace

Joining::Joining(AxisCells const& fine, double widest) {
    auto const& widths = fine.widths;
    for (std::size_t i = 0; i < widths.size(); i = parent_.size()) {
        bool const joins = i + 1 < widths.size() && widths[i] + widths[i + 1] <= widest;
        double const width = joins ? widths[i] + widths[i + 1] : widths[i];
        parent_.insert(parent_.end(), joins ? 2 : 1, coarse.count());
        if (joins)
            fractions_.insert(fractions_.end(), {widths[i + 1] / width, widths[i] / width});
        else
            fractions_.push_back(0);
        coarse.widths.push_back(width);
        first_.push_back(std::ssize(parent_));
    }
    coarse.periodic = fine.periodic && coarse.count() > 1;
    classify(fine);
}

// A coarse cell's coefficients follow from those of its members, and of two more fine cells on either side.
void Joining::classify(AxisCells const& fine) {
    std::map<std::vector<double>, Index> known;
    for (Index cell = 0; cell < coarse.count(); ++cell) {
        std::vector<double> sources;
        for (Index i = first_of(cell) - 2; i < first_of(cell + 1) + 2; ++i) {
            bool const exists = fine.periodic || (i >= 0 && i < fine.count());
            sources.push_back(exists ? static_cast<double>(repeating(fine.classes, fine.count(), Index{0}, i)) : -1);
            sources.push_back(exists ? fraction(i) : -1);
        }
        coarse.classes.push_back(known.try_emplace(sources, std::ssize(known)).first->second);
    }
}

Index Joining::first_of(Index coarse_cell) const {
    return repeating(first_, coarse.count(), first_.back(), coarse_cell);
}

Index Joining::parent_of(Index fine_cell) const {
    return repeating(parent_, first_.back(), coarse.count(), fine_cell);
}

double Joining::fraction(Index fine_cell) const {
    return repeating(fractions_, first_.back(), 0.0, fine_cell);
}

std::vector<std::array<Joining, 3>> plan_levels(LevelCells cells) {
    // Cells still join if they are this much wider than the thinnest. More makes fewer levels, but worse smoothing.
    constexpr double slack = 1.9;
    std::vector<std::array<Joining, 3>> levels;
    for (double widest = 0; std::isfinite(thinnest_pair(cells));) {
        widest = std::max(2 * widest, slack * thinnest_pair(cells));
        auto& joinings = levels.emplace_back();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            joinings[axis] = Joining(cells[axis], widest);
            cells[axis] = joinings[axis].coarse;
        }
    }
    return levels;
}

} // namespace suri::detail::solver
