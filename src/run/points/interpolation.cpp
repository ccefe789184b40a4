// Computes the interpolation weights of sources and receivers, and folds those of ghosts through the walls.
#include "interpolation.hpp"

#include <suri/boundary/ghosts.hpp>
#include <suri/ranks/collective.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace suri::detail {
namespace {

class Interpolator {
public:
    Interpolator(FieldState const& field, bool injects) : field_(field), grid_(*field.grid), injects_(injects) {}

    void add(Index site, Vec<3, double> const& position) {
        Vec<3> below;
        Vec<3, double> share; // This is the weight of the point above.
        for (int a = 0; a < grid_.dimensions; ++a) {
            double const cells = index_at(site, a, position[a]);
            below[a] = static_cast<Index>(std::floor(cells));
            share[a] = cells - std::floor(cells);
            if (auto const at = [&](Index i) { return coordinate(grid_, field_.location, a, i); };
                grid_.is_stretched(a) && share[a] != 0)
                share[a] = std::clamp((position[a] - at(below[a])) / (at(below[a] + 1) - at(below[a])), 0.0, 1.0);
        }
        auto const first = std::ssize(result.weights);
        result.constants.push_back(0);
        Vec<3> corner;
        do {
            InterpolationWeight weight{below + corner, site, 1};
            for (int a = 0; a < 3; ++a)
                weight.factor *= corner[a] == 1 ? share[a] : 1 - share[a];
            if (weight.factor != 0)
                add_through_walls(weight, first);
        } while (advance(corner, Vec<3>::all(2)));
        auto const cancelled = std::remove_if(result.weights.begin() + first, result.weights.end(),
                                              [](InterpolationWeight const& weight) { return weight.factor == 0; });
        result.weights.erase(cancelled, result.weights.end());
    }

    Interpolation result;

private:
    /// Returns the position as an index with a fraction. A wall or a grid point that is typed as a decimal number may
    /// differ from the grid's in the last bits, so such a position is snapped to it.
    double index_at(Index site, int a, double x) const {
        auto const& axis = grid_.axes[a];
        double const end = axis.origin + axis.length;
        double const slack = 4 * DBL_EPSILON * greater(std::abs(axis.origin), std::abs(end));
        if (std::isnan(x) || x < axis.origin - slack || x > end + slack || axis.cells == 0)
            fail({injects_ ? "source " : "receiver ", site, " of \"", field_.name, "\" lies at ", axis_name(a), " = ",
                  exactly(x), ", outside the grid, which spans ", exactly(axis.origin), " to ", exactly(end)});
        double const cells = std::clamp(grid_.geometry[a].cells_at(x), 0.0, static_cast<double>(axis.cells));
        double const nearest = std::round(2 * cells) / 2;
        return (std::abs(cells - nearest) * grid_.geometry[a].width(static_cast<Index>(cells), false) <= 2 * slack
                    ? nearest
                    : cells) -
               cells_from_origin(0, staggered(field_.location, a));
    }

    /// Returns the condition that gives this index of an axis, or null if the field owns the index.
    Condition const* wall_at(int a, Index index) const {
        return index < axes_[a].first ? &field_.walls[a][0] : index >= axes_[a].last ? &field_.walls[a][1] : nullptr;
    }

    void add_through_walls(InterpolationWeight weight, Index first) {
        bool has_formula = false;
        for (int a = 0; a < 3; ++a) {
            auto const* const wall = wall_at(a, weight.point[a]);
            if (wall != nullptr && axes_[a].periodic)
                weight.point[a] = axes_[a].anchor(weight.point[a]);
            else if (wall != nullptr &&
                     wall->kind == Wall::Kind::none) // The outermost point stands for the missing ghost.
                weight.point[a] = std::clamp(weight.point[a], axes_[a].first, axes_[a].last - 1);
            else if (wall != nullptr && wall->formula)
                has_formula = true;
        }
        if (has_formula && !injects_) {
            auto const home = max(Vec<3>{}, min(weight.point, field_.points() - 1));
            weight.beyond = Vec<3, int>(weight.point - home);
            weight.point = home;
            return merge(weight, first);
        }
        Vec<3> terms;
        for (int a = 0; a < 3; ++a)
            terms[a] = axes_[a].terms(weight.point[a]);
        Vec<3> nth;
        do {
            auto owned = weight;
            for (int a = 2; a >= 0; --a) {
                Index const i = weight.point[a];
                // A wall's value counts once for each term of the later axes.
                if (std::all_of(&nth[0], &nth[a] + 1, [](Index term) { return term == 0; }))
                    result.constants.back() += owned.factor * axes_[a].offset(i);
                owned.factor *= axes_[a].weight(i, static_cast<int>(nth[a]));
                owned.point[a] = axes_[a].source(i, static_cast<int>(nth[a]));
            }
            merge(owned, first);
        } while (advance(nth, terms));
    }

    /// A point and its own ghost share one weight, so that on a wall they cancel exactly.
    void merge(InterpolationWeight const& weight, Index first) {
        auto const same =
            std::find_if(result.weights.begin() + first, result.weights.end(), [&](InterpolationWeight const& other) {
                return other.point == weight.point && other.beyond == weight.beyond;
            });
        if (same == result.weights.end())
            result.weights.push_back(weight);
        else
            same->factor += weight.factor;
    }

    FieldState const& field_;
    GridState const& grid_;
    bool injects_;
    GhostAxis axes_[3]{global_axis(field_, 0), global_axis(field_, 1), global_axis(field_, 2)};
};

} // namespace

Interpolation interpolate(PointSet const& points, bool injects) {
    if (points.field->support)
        fail({injects ? "sources" : "receivers", " need a field on the entire grid, but \"", points.field->name,
              "\" exists only in a box"});
    Interpolator interpolator(*points.walled, injects);
    for (Index site = 0; auto const& position : points.positions)
        interpolator.add(site++, position);
    return std::move(interpolator.result);
}

} // namespace suri::detail
