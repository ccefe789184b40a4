// Decides which of a variable's dimensions runs along which of a field's axes.
#pragma once

#include "cf.hpp"

#include <suri/io/arrays.hpp>

namespace suri::detail::input {

struct AxisMapping {
    /// A dimension either runs along `axis`, or is read at one `index`.
    struct Role {
        int axis = -1;
        Index index = 0;
        int flat_axis = -1; ///< A dimension of length one may run along this axis, which has one point.
    };

    std::vector<DimensionMeaning> meanings;
    std::vector<Role> roles{};
    std::string problem{};   ///< This follows the variable's description in an error. It is empty if all is well.
    bool is_unclear = false; ///< The only problem is that the variable fits in several ways.
    std::optional<std::size_t> spare{}; ///< The problem asks the user to pick an index of this dimension.
    Warnings warnings{};
};

/// `file` is null for a format that has one array.
AxisMapping map_to_field(Variable const& variable, ArrayFile const* file, FieldPart const& field,
                         io::ReadOptions const& options);

/// Returns whether the variable would fit if `at` also picked an index of each surplus dimension.
bool fits_with_picks(Variable const& variable, ArrayFile const* file, FieldPart const& field, io::ReadOptions options);

/// Returns the dimensions of an unnamed array that holds exactly the field's region.
std::vector<Variable::Dimension> dimensions_for(FieldPart const& field, bool x_first);

/// Returns a text such as `"bed" needs shape (30, 40), indexed [y, x]`.
std::string wanted_shape(FieldPart const& field, io::ReadOptions const& options);

/// Returns the dimension as a program would write it.
std::string dimension_text(io::FileDimension const& dimension);

} // namespace suri::detail::input
