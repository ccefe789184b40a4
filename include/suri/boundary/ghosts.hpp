// Ghosts are the points around a field's owned ones, including the wall faces that a condition sets. Each is a function
// of owned points alone, so ghosts can be filled in any order. At a corner, the x condition applies first.
//
// Most ghosts follow from one point, their anchor. A fitted ghost follows from several, and its anchor is the one with
// the highest indices, which a sweep reaches last.
#pragma once

#include <suri/boundary/ghost_rule.hpp>
#include <suri/grid/field_state.hpp>

namespace suri::detail {

/// Describes the ghosts along one axis. The indices from `lo` below `hi` are filled from the owned indices, which go
/// from `first` below `last`.
struct GhostAxis {
    Index lo;
    Index first;
    Index last;
    Index hi;
    Index cells;
    bool periodic;
    bool staggered;
    double spacing;
    Wall low;
    Wall high;
    /// These point to element (0, 0, 0) of a wall's values if its condition has a formula, and are otherwise null.
    double* low_values;
    double* high_values;
    Vec<3> value_pitches;
    double const* weights; ///< These are the rows of `WallWeights`, or null.

    SURI_FN Index anchor(Index i) const {
        if (i >= first && i < last)
            return i;
        if (periodic) { // The loop repeats only if the axis is shorter than the stencil.
            while (i < first || i >= last)
                i += i < first ? cells : -cells;
            return i;
        }
        if (is_fitted(i))
            return i >= last ? last - 1 : first + low.points - 1;
        return rule(i >= last).anchor(i);
    }

    SURI_FN bool is_fitted(Index i) const { return i < first ? low.points > 0 : i >= last && high.points > 0; }

    /// The value at any index is `offset`, plus the sum of `weight` times the value at `source` over so many terms.
    SURI_FN int terms(Index i) const { return !is_fitted(i) ? 1 : i >= last ? high.points : low.points; }

    SURI_FN Index source(Index i, int nth) const {
        return !is_fitted(i) ? anchor(i) : i >= last ? last - 1 - nth : first + nth;
    }

    SURI_FN double weight(Index i, int nth) const {
        return is_fitted(i)                           ? row(i)[1 + nth]
               : periodic || (i >= first && i < last) ? 1
                                                      : rule(i >= last).reflection(i).scale;
    }

    SURI_FN double offset(Index i, Vec<3> const& site = {}) const {
        return is_fitted(i)             ? times(wall_for(i, site).value, row(i)[0])
               : i >= first && i < last ? -0.0
                                        : reflection(i, site).offset;
    }

    /// Rounds the product, so that no compiler fuses it with a sum in only some of the places that fill a ghost.
    SURI_FN static double times(double a, double b) {
        return rounded_product(Pack<double, 1>(a), Pack<double, 1>(b))[0];
    }

    SURI_FN double const* row(Index ghost) const {
        return weights + (ghost >= last ? 2 * (ghost - last) + 1 : 2 * (first - 1 - ghost)) * WallWeights::row_size;
    }

    SURI_FN double* values(Index ghost) const { return ghost >= last ? high_values : low_values; }

    /// `site` is the point of the wall that a formula's value is taken at.
    SURI_FN Wall wall_for(Index ghost, Vec<3> const& site) const {
        Wall wall = wall_at(ghost >= last);
        if (double const* const table = values(ghost); table != nullptr)
            wall.value = table[dot(site, value_pitches)];
        return wall;
    }

    /// The ghost must not be a fitted one.
    SURI_FN Reflection reflection(Index ghost, Vec<3> const& site = {}) const {
        if (periodic)
            return {};
        Wall const wall = wall_for(ghost, site);
        if (wall.kind == Wall::Kind::neumann && weights != nullptr)
            return {1, times(wall.value, row(ghost)[0])};
        return GhostRule::of(wall, ghost >= last, cells, staggered, spacing).reflection(ghost);
    }

    SURI_FN GhostRule rule(bool is_high) const {
        return GhostRule::of(wall_at(is_high), is_high, cells, staggered, spacing);
    }

    // Choosing member by member keeps a GPU from indexing its kernel's arguments, which would copy them to memory.
    SURI_FN Wall wall_at(bool is_high) const {
        return Wall{is_high ? high.kind : low.kind, is_high ? high.points : low.points,
                    is_high ? high.value : low.value};
    }
};

/// Describes the ghosts of one buffer.
struct Ghosts {
    void* data;
    ElementType type;
    Vec<3> pitches;
    GhostAxis axes[3];

    SURI_FN Box<3> owned() const {
        return {{axes[0].first, axes[1].first, axes[2].first}, {axes[0].last, axes[1].last, axes[2].last}};
    }

    SURI_FN Box<3> filled() const {
        return {{axes[0].lo, axes[1].lo, axes[2].lo}, {axes[0].hi, axes[1].hi, axes[2].hi}};
    }

    /// Follows the conditions from the ghost's anchor to the ghost, one axis after another.
    SURI_FN void fill(Vec<3> const& ghost) const {
        if (axes[0].is_fitted(ghost[0]) || axes[1].is_fitted(ghost[1]) || axes[2].is_fitted(ghost[2]))
            return store_fitted(ghost, fitted<2>(ghost));
        Vec<3> site{axes[0].anchor(ghost[0]), axes[1].anchor(ghost[1]), axes[2].anchor(ghost[2])};
        Index const from = dot(site, pitches);
        Reflection reflection;
        auto const follow = [&](int axis, GhostAxis const& along) SURI_ALWAYS_INLINE {
            if (site[axis] != ghost[axis])
                reflection = reflection.then(along.reflection(ghost[axis], site));
            site[axis] = ghost[axis];
        };
        follow(0, axes[0]);
        follow(1, axes[1]);
        follow(2, axes[2]);
        with_element(type, [&]<class T>(T) SURI_ALWAYS_INLINE {
            static_cast<T*>(data)[dot(ghost, pitches)] = reflection(static_cast<T const*>(data)[from]);
        });
    }

    /// Returns the value at a point that is owned along the axes after `Axis`.
    template <int Axis>
    SURI_FN double fitted(Vec<3> at) const {
        if constexpr (Axis < 0) {
            return load_element(type, data, dot(at, pitches));
        } else {
            Index const i = at[Axis];
            double sum = axes[Axis].offset(i, at);
#if SURI_DEVICE_PASS
#pragma unroll 1
#endif
            for (int nth = 0; nth < axes[Axis].terms(i); ++nth) {
                at[Axis] = axes[Axis].source(i, nth);
                if (double const weight = axes[Axis].weight(i, nth); weight != 0)
                    sum += GhostAxis::times(weight, fitted<Axis - 1>(at));
            }
            return sum;
        }
    }

    SURI_FN void store_fitted(Vec<3> const& ghost, double value) const {
        if (type == ElementType::float32)
            static_cast<float*>(data)[dot(ghost, pitches)] = static_cast<float>(value);
        else
            static_cast<double*>(data)[dot(ghost, pitches)] = value;
    }
};

/// Describes an axis of the field across all ranks, with its wall faces and no other ghosts.
GhostAxis global_axis(FieldState const& field, int axis);

/// Describes the field's wall faces, and its ghosts to `depth` beyond its points, as far as this rank stores them in
/// the given buffer. The points of other ranks that this rank stores count as owned.
Ghosts ghosts_of(FieldState const& field, HaloWidths const& depth, int buffer = 0);

} // namespace suri::detail
