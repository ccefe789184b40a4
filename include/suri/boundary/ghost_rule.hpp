// What a mirroring boundary condition means. Fills, fused GPU kernels, receivers and gradients all follow this one
// rule.
//
// Each ghost is an affine function of one owned point, its anchor. That is its mirror image in the wall, or for a
// ghost that lies on the wall itself, the next point inside.
#pragma once

#include <suri/grid/element.hpp>
#include <suri/grid/walls.hpp>
#include <suri/simd/pack.hpp>

namespace suri::detail {

/// A ghost is `scale * value + offset` of its anchor. Since `scale` is 1, -1 or 0, fusing cannot change the result.
struct Reflection {
    double scale = 1;
    double offset = -0.0; // Adding +0.0 would turn -0.0 into +0.0.

    /// Composes the reflections of two walls, for a ghost at an edge or a corner.
    SURI_FN Reflection then(Reflection const& later) const {
        return {later.scale * scale, later.scale == 0 ? later.offset : later.scale * offset + later.offset};
    }

    template <stencil::FieldElement T>
    SURI_FN T operator()(T value) const {
        if constexpr (Integer<T>)
            return static_cast<T>(static_cast<Index>(scale * value + offset));
        else
            return scale == 0 ? static_cast<T>(offset) : static_cast<T>(scale) * value + static_cast<T>(offset);
    }
};

/// The rule at one wall.
struct GhostRule {
    /// `wall` lies at the high end of an axis of `cells` cells if `is_high`, and otherwise at its low end.
    SURI_FN static GhostRule of(Wall wall, bool is_high, Index cells, bool on_faces, double spacing) {
        return {wall.kind == Wall::Kind::neumann ? wall.value * spacing : wall.value,
                (is_high ? 2 * cells : 0) - (on_faces ? 0 : 1), wall.kind, is_high};
    }

    SURI_FN Index anchor(Index ghost) const {
        return !is_on_wall(ghost) ? index_sum - ghost : is_high ? ghost - 1 : ghost + 1;
    }

    SURI_FN Reflection reflection(Index ghost) const {
        if (kind == Wall::Kind::even)
            return {};
        if (kind == Wall::Kind::neumann)
            return {1, rounded_product(Pack<double, 1>(amount),
                                       Pack<double, 1>(static_cast<double>(ghost - anchor(ghost))))[0]};
        if (kind == Wall::Kind::constant || is_on_wall(ghost))
            return {0, amount};
        return {-1, 2 * amount};
    }

    SURI_FN bool is_on_wall(Index ghost) const { return index_sum == 2 * ghost; }

    double amount = 0;   ///< This is the wall's value, or under `neumann`, the change across one cell.
    Index index_sum = 0; ///< The indices of a ghost and of its image add up to this.
    Wall::Kind kind{};
    bool is_high = false;
};

} // namespace suri::detail
