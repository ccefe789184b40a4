// A row of the Jacobian. Derivatives with respect to ghosts are passed on to the points that the ghosts follow from.
#pragma once

#include <suri/boundary/ghosts.hpp>
#include <suri/solve/rows.hpp>

namespace suri::detail::solver {

/// Holds the derivative of each point's residual with respect to the unknown at one offset.
struct Entry {
    Array values;
    Vec<3> offset;
};

struct Couplings {
    /// Tells `row` of the derivatives at a point, which counts from the corner of the region:
    ///
    ///   row.read(value)                 The stencil has this derivative, before any wall is taken into account.
    ///   row.couple(offset, value)       This much goes to a point of the region.
    ///   row.leak(axis, side, value)     This much goes to no point of the region, since it is lost through that side.
    template <class Row>
    SURI_FN void visit(Vec<3> const& point, Row& row) const {
        auto const at = region.lo + point;
        for (Entry const* entry = entries; entry != entries + count; ++entry) {
            double const value = entry->values[at];
            auto const target = at + entry->offset;
            row.read(value);
            if (int const axis = exit_axis(target); axis < 0)
                row.couple(entry->offset, value);
            else if (value != 0)
                row.leak(axis, target[axis] < region.lo[axis] ? 0 : 1, value * (1 - fold(at, target, value, row)));
        }
    }

    Entry const* entries;
    int count;
    GhostAxis axes[3];
    Box<3> region;
    Vec<3> periodic; ///< This is 1 along each periodic axis that the region covers.

private:
    /// Returns an axis along which the point lies beyond the region, or -1.
    SURI_FN int exit_axis(Vec<3> const& point) const {
        for (int axis = 0; axis < 3; ++axis)
            if (periodic[axis] == 0 && (point[axis] < region.lo[axis] || point[axis] >= region.hi[axis]))
                return axis;
        return -1;
    }

    SURI_FN static int terms(GhostAxis const& along, Index i) {
        bool const is_undefined = i < along.first ? along.low.kind == Wall::Kind::none
                                                  : i >= along.last && along.high.kind == Wall::Kind::none;
        return along.periodic ? 1 : is_undefined ? 0 : along.terms(i);
    }

    /// Returns the sum of the weights with which the target follows from points of the region.
    template <class Row>
    SURI_FN double fold(Vec<3> const& at, Vec<3> const& target, double value, Row& row) const {
        Vec<3> const counts{terms(axes[0], target[0]), terms(axes[1], target[1]), terms(axes[2], target[2])};
        double kept = 0;
        for (Index number = 0; number < product(counts); ++number) {
            auto const nth = unflatten(number, counts);
            auto source = target;
            double weight = 1;
            for (int axis = 0; axis < 3; ++axis) {
                if (periodic[axis] == 0) {
                    source[axis] = axes[axis].source(target[axis], static_cast<int>(nth[axis]));
                    weight *= axes[axis].weight(target[axis], static_cast<int>(nth[axis]));
                }
            }
            if (weight != 0 && exit_axis(source) < 0) {
                row.couple(source - at, weight * value);
                kept += weight;
            }
        }
        return kept;
    }
};

} // namespace suri::detail::solver
