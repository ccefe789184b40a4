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
        Vec<3, double> share; // of the point above
        for (int a = 0; a < grid_.dimensions; ++a) {
            double const cells = index_at(site, a, position[a]);
            below[a] = static_cast<Index>(std::floor(cells));
            share[a] = cells - std::floor(cells);
        }
        auto const first = std::ssize(result.taps);
        result.constants.push_back(0);
        Vec<3> corner;
        do {
            InterpolationWeight tap{below + corner, site, 1};
            for (int a = 0; a < 3; ++a)
                tap.weight *= corner[a] == 1 ? share[a] : 1 - share[a];
            if (tap.weight != 0)
                merge(through_walls(tap), first);
        } while (advance(corner, Vec<3>::all(2)));
        auto const cancelled = std::remove_if(result.taps.begin() + first, result.taps.end(),
                                              [](InterpolationWeight const& tap) { return tap.weight == 0; });
        result.taps.erase(cancelled, result.taps.end());
    }

    Interpolation result;

private:
    /// The position as an index with a fraction. A wall or a point that is typed as a decimal number may differ from
    /// the grid's in the last bits, and is taken for it.
    double index_at(Index site, int a, double x) const {
        auto const& axis = grid_.axes[a];
        double const end = axis.origin + axis.length;
        double const slack = 4 * DBL_EPSILON * greater(std::abs(axis.origin), std::abs(end));
        if (std::isnan(x) || x < axis.origin - slack || x > end + slack || axis.cells == 0)
            fail({injects_ ? "source " : "receiver ", site, " of \"", field_.name, "\" lies at ", axis_name(a), " = ",
                  exactly(x), ", outside the grid, which spans ", exactly(axis.origin), " to ", exactly(end)});
        double const cells = std::clamp((x - axis.origin) / spacing(axis), 0.0, static_cast<double>(axis.cells));
        double const nearest = std::round(2 * cells) / 2;
        return (std::abs(cells - nearest) * spacing(axis) <= 2 * slack ? nearest : cells) -
               (staggered(field_.location, a) ? 0 : 0.5);
    }

    /// The condition that gives this index of an axis, or null if the field owns it.
    Condition const* wall_at(int a, Index index) const {
        return index < axes_[a].first ? &field_.walls[a][0] : index >= axes_[a].last ? &field_.walls[a][1] : nullptr;
    }

    InterpolationWeight through_walls(InterpolationWeight tap) {
        bool has_formula = false;
        for (int a = 0; a < 3; ++a) {
            auto const* const wall = wall_at(a, tap.point[a]);
            if (wall != nullptr && axes_[a].periodic)
                tap.point[a] = axes_[a].anchor(tap.point[a]);
            else if (wall != nullptr &&
                     wall->kind == Wall::Kind::none) // the outermost point stands for the missing one
                tap.point[a] = std::clamp(tap.point[a], axes_[a].first, axes_[a].last - 1);
            else if (wall != nullptr && wall->formula)
                has_formula = true;
        }
        if (has_formula && !injects_) {
            auto const home = max(Vec<3>{}, min(tap.point, field_.points() - 1));
            tap.beyond = Vec<3, int>(tap.point - home);
            tap.point = home;
            return tap;
        }
        Reflection reflection;
        for (int a = 0; a < 3; ++a) {
            if (wall_at(a, tap.point[a]) == nullptr)
                continue;
            reflection = reflection.then(axes_[a].reflection(tap.point[a]));
            tap.point[a] = axes_[a].anchor(tap.point[a]);
        }
        result.constants.back() += tap.weight * reflection.offset;
        tap.weight *= reflection.scale;
        return tap;
    }

    /// A point and its own ghost become one tap, so that on a wall they cancel exactly.
    void merge(InterpolationWeight const& tap, Index first) {
        auto const same =
            std::find_if(result.taps.begin() + first, result.taps.end(), [&](InterpolationWeight const& other) {
                return other.point == tap.point && other.beyond == tap.beyond;
            });
        if (same == result.taps.end())
            result.taps.push_back(tap);
        else
            same->weight += tap.weight;
    }

    FieldState const& field_;
    GridState const& grid_;
    bool injects_;
    GhostAxis axes_[3]{global_axis(field_, 0), global_axis(field_, 1), global_axis(field_, 2)};
};

} // namespace

Interpolation interpolate(PointSet const& points, bool injects) {
    Interpolator interpolator(*points.walled, injects);
    for (Index site = 0; auto const& position : points.positions)
        interpolator.add(site++, position);
    return std::move(interpolator.result);
}

} // namespace suri::detail
