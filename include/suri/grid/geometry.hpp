// Where a grid's points lie. Sweeps, generated code, gradients, `assign` and files all take coordinates from here.
#pragma once

#include <suri/grid/axis.hpp>
#include <suri/simd/pack.hpp>

namespace suri::detail {

/// Returns how many cell widths lie between an axis's origin and cell `index`'s centre, or its low face.
SURI_FN constexpr double cells_from_origin(Index index, bool on_face) {
    return static_cast<double>(index) + (on_face ? 0 : 0.5);
}

// The next two functions are generic in their number type, so that the code generator can call them with expressions.

/// Brings a place that lies at most one period beyond either end of an axis back onto it. A period of 0 does nothing.
template <class X>
SURI_FN X wrap_once(X cells, X period, X zero) {
    return select(cells < zero, cells + period, select(cells >= period, cells - period, cells));
}

/// Returns the coordinate of the place that lies `cells` cell widths from the origin.
template <class X>
SURI_FN X coordinate_of(X cells, X spacing, X origin) {
    return mul_add(cells, spacing, origin);
}

struct AxisGeometry {
    static AxisGeometry of(stencil::Axis const& axis, double const* places = nullptr) {
        return {axis.origin,
                detail::spacing(axis),
                static_cast<double>(axis.cells) / axis.length,
                axis.periodic ? axis.cells : 0,
                axis.cells,
                places};
    }

    /// Returns an axis whose points all lie on the low (0) or high (1) wall of this one.
    static AxisGeometry of_wall(stencil::Axis const& axis, int side) {
        return {axis.origin + side * axis.length, 0, of(axis).inverse, 0};
    }

    /// Returns 1/h or 1/h².
    SURI_FN double inverse_spacing(int power) const { return power == 1 ? inverse : inverse * inverse; }

    /// Returns the index that stands for this one on a periodic axis, however often it has to go round.
    SURI_FN Index wrapped(Index index) const {
        return period > 0 && (index < 0 || index >= period) ? (index % period + period) % period : index;
    }

    SURI_FN double coordinate(Index index, bool on_face) const {
        if (places != nullptr)
            return place(2 * index + (on_face ? 0 : 1));
        return coordinate_of<Pack<double, 1>>(cells_from_origin(index, on_face), spacing, origin)[0];
    }

    /// Returns an entry of `places`. Beyond a wall, the cells are the mirror images of those inside.
    SURI_FN double place(Index entry) const {
        double shift = 0;
        bool is_mirrored = false;
        while (entry < 0 || entry > 2 * cells) {
            Index const end = entry < 0 ? 0 : 2 * cells;
            double const step = places[end] + (period > 0 ? -places[2 * cells - end] : places[end]);
            shift += is_mirrored ? -step : step;
            entry = period > 0 ? entry + 2 * (cells - end) : 2 * end - entry;
            is_mirrored = period == 0 && !is_mirrored;
        }
        return is_mirrored ? shift - places[entry] : shift + places[entry];
    }

    /// Inverts `coordinate`: returns how many cells lie between the origin and `x`.
    double cells_at(double x) const;

    /// Returns the width of a cell, or the distance between the two centres around a face.
    double width(Index index, bool on_face) const;

    /// Returns the width of the narrowest cell.
    double narrowest() const;

    double origin = 0;
    double spacing = 0; ///< On a stretched axis, this is the mean width of a cell.
    double inverse = 0; ///< This is 1/h, rounded once.
    Index period = 0;   ///< This is the number of cells on a periodic axis, and 0 between walls.
    Index cells = 0;
    double const* places = nullptr; ///< A stretched axis lists its faces and centres here, in turn.
};

struct Geometry {
    SURI_FN AxisGeometry& operator[](int axis) { return axes[axis]; }
    SURI_FN AxisGeometry const& operator[](int axis) const { return axes[axis]; }

    AxisGeometry axes[3];
};

} // namespace suri::detail
