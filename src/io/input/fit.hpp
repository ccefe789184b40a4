// Which of a variable's dimensions runs along which of a field's axes.
#pragma once

#include "cf.hpp"

#include <suri/io/arrays.hpp>

namespace suri::detail::input {

struct Fit {
    /// The grid's axis, or else the one index that is read.
    struct Role {
        int axis = -1;
        Index index = 0;
        int flat_axis = -1; ///< the axis of one point that a dimension of length one runs along, if any
    };

    std::vector<DimensionMeaning> meanings;
    std::vector<Role> roles{};
    std::string problem{};              ///< words that follow the variable's description; empty if it can be read
    bool is_unclear = false;            ///< whether the problem is only that it fits in several ways
    std::optional<std::size_t> spare{}; ///< a dimension that the problem asks to pick an index of
    Warnings warnings{};
};

/// `file` is null for a format that has one array.
Fit fit_to_field(Variable const& variable, ArrayFile const* file, FieldPart const& field,
                 io::ReadOptions const& options);

/// Whether it would fit if `at` also picked an index of each dimension that is too many.
bool fits_with_picks(Variable const& variable, ArrayFile const* file, FieldPart const& field, io::ReadOptions options);

/// The dimensions of an array that holds exactly the field's region, and has no names.
std::vector<Variable::Dimension> dimensions_for(FieldPart const& field, bool x_first);

/// `"bed" needs shape (30, 40), indexed [y, x]`.
std::string wanted_shape(FieldPart const& field, io::ReadOptions const& options);

/// As it is written in a program.
std::string dimension_text(io::FileDimension const& dimension);

} // namespace suri::detail::input
