// Finds where a field's points lie among a dimension's indices.
#pragma once

#include "coordinates.hpp"

#include <suri/io/arrays.hpp>

namespace suri::detail::input {

/// Holds the file's indices on both sides of a point. They are equal if the point lies on an index.
struct Bracket {
    Index low = 0;
    Index high = 0;
    double weight = 0; ///< This is the weight of `high`, or NaN if the point gets no value.
};

/// Gives the bracket of a point of the grid, by its index along one axis.
using Placement = std::function<Bracket(Index)>;

/// Pairs a dimension of a variable with the axis of a field that it runs along.
struct AxisPair {
    Variable const& variable;
    Variable::Dimension const& dimension;
    DimensionMeaning const& meaning;
    FieldPart const& field;
    int axis;

    double position(Index point) const { return coordinate(*field->grid, field->location, axis, point); }
    double width(Index point) const {
        return field->grid->geometry[axis].width(point, staggered(field->location, axis));
    }
};

/// Gives each point one index, in the order of ascending coordinates.
Placement place_in_order(AxisPair const& pair, Warnings& warnings);

/// Places the points for linear interpolation. The result keeps the references that `pair` holds.
Placement place_by_position(AxisPair const& pair, io::Outside outside, Warnings& warnings);

/// Interpolates from a dimension of length one, whose coordinate should lie in the cell of the field's only point.
Placement place_on_level(AxisPair const& pair, io::Outside outside, Warnings& warnings);

} // namespace suri::detail::input
