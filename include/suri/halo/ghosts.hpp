// Ghosts are the points around a field's owned ones, including the wall faces that a condition sets. Each is a function
// of one owned point, its anchor, so ghosts can be filled in any order. At a corner, the x condition applies first.
#pragma once

#include <suri/grid/field_state.hpp>

namespace suri::detail {

/// A ghost is `scale * value + offset` of its anchor. Since `scale` is 1, -1 or 0, fusing cannot change the result.
struct Reflection {
    double scale = 1;
    double offset = -0.0; // adding +0.0 would turn -0.0 into +0.0

    SURI_FN Reflection then(Reflection const& later) const {
        return {later.scale * scale, later.scale * offset + later.offset};
    }

    template <Real T>
    SURI_FN T operator()(T value) const {
        return scale == 0 ? static_cast<T>(offset) : static_cast<T>(scale) * value + static_cast<T>(offset);
    }
};

struct Image {
    Index anchor;
    Reflection reflection;
};

/// Along one axis, the indices from `lo` to `hi` are filled from the owned ones, `first` to `last`.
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

    SURI_FN Image image(Index i) const {
        if (i >= first && i < last)
            return {i, {}};
        bool const above = i >= last;
        if (periodic)
            return {above ? i - cells : i + cells, {}};

        Index const mirror = (above ? 2 * cells : 0) - (staggered ? 0 : 1) - i;
        bool const on_wall = mirror == i;
        Index const anchor = !on_wall ? mirror : above ? i - 1 : i + 1;
        double const value = above ? high.value : low.value;
        if ((above ? high.kind : low.kind) == Wall::Kind::neumann)
            return {anchor, {1, value * spacing * static_cast<double>(i - anchor)}};
        return {anchor, {on_wall ? 0.0 : -1.0, on_wall ? value : 2 * value}};
    }
};

/// One buffer's ghosts.
struct Ghosts {
    void* data;
    Index element_bytes;
    Vec<3> pitches;
    GhostAxis axes[3];

    SURI_FN Box<3> owned() const {
        return {{axes[0].first, axes[1].first, axes[2].first}, {axes[0].last, axes[1].last, axes[2].last}};
    }

    SURI_FN Box<3> filled() const {
        return {{axes[0].lo, axes[1].lo, axes[2].lo}, {axes[0].hi, axes[1].hi, axes[2].hi}};
    }
};

/// The field's wall faces, and its ghosts to `depth` beyond its points, in its front or back buffer.
Ghosts ghosts_of(FieldState const& field, Vec<3> const& depth, bool back = false);

} // namespace suri::detail
