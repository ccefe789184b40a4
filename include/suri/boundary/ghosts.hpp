// Ghosts are the points around a field's owned ones, including the wall faces that a condition sets. Each is a function
// of one owned point, its anchor, so ghosts can be filled in any order. At a corner, the x condition applies first.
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

    SURI_FN Index anchor(Index i) const {
        if (i >= first && i < last)
            return i;
        if (periodic) { // The loop repeats only if the axis is shorter than the stencil.
            while (i < first || i >= last)
                i += i < first ? cells : -cells;
            return i;
        }
        return rule(i >= last).anchor(i);
    }

    SURI_FN double* values(Index ghost) const { return ghost >= last ? high_values : low_values; }

    /// `site` is the point of the wall that a formula's value is taken at.
    SURI_FN Reflection reflection(Index ghost, Vec<3> const& site = {}) const {
        if (periodic)
            return {};
        Wall wall = wall_at(ghost >= last);
        if (double const* const table = values(ghost); table != nullptr)
            wall.value = table[dot(site, value_pitches)];
        return GhostRule::of(wall, ghost >= last, cells, staggered, spacing).reflection(ghost);
    }

    SURI_FN GhostRule rule(bool is_high) const {
        return GhostRule::of(wall_at(is_high), is_high, cells, staggered, spacing);
    }

    // Choosing member by member keeps a GPU from indexing its kernel's arguments, which would copy them to memory.
    SURI_FN Wall wall_at(bool is_high) const {
        return Wall{is_high ? high.kind : low.kind, is_high ? high.value : low.value};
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
};

/// Describes an axis of the field across all ranks, with its wall faces and no other ghosts.
GhostAxis global_axis(FieldState const& field, int axis);

/// Describes the field's wall faces, and its ghosts to `depth` beyond its points, as far as this rank stores them in
/// the given buffer. The points of other ranks that this rank stores count as owned.
Ghosts ghosts_of(FieldState const& field, HaloWidths const& depth, int buffer = 0);

} // namespace suri::detail
