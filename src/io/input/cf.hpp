// Finds what the CF conventions, and common names, say about a file's dimensions and variables.
#pragma once

#include "array_file.hpp"

#include <set>

namespace suri::detail::input {

/// The first three are the numbers of the grid's axes.
enum class Direction : std::uint8_t { x, y, z, time, unknown };

struct DimensionMeaning {
    Direction direction = Direction::unknown;
    bool is_guess = false;     ///< Only a customary name, such as "easting", gives the direction.
    bool is_longitude = false; ///< The attributes or names say so, though the values may not.
    bool is_auxiliary = false; ///< An auxiliary coordinate stands in for a missing coordinate variable.
    bool is_named = false;     ///< A default name such as "dim_0" does not count.
    std::unique_ptr<Variable> coordinate{};
};

/// Returns the meaning of each dimension. `file` is null for a format that has one array.
std::vector<DimensionMeaning> meanings_of(Variable const& variable, ArrayFile const* file);

/// Returns the direction that a name such as "lon" or "valid_time" stands for.
Direction direction_called(std::string const& name);

/// Holds the paths of the variables that describe others.
struct AuxiliaryPaths {
    std::set<std::string> of_grid;   ///< These are coordinates, bounds, cell measures, formula terms and grid mappings.
    std::set<std::string> ancillary; ///< These are masks, error estimates and the like.
};

AuxiliaryPaths auxiliary_paths(ArrayFile const& file, std::vector<ArrayFile::Entry> const& entries);

/// Returns a text attribute in lower case, with no space around it.
std::string lower_text(Variable const& variable, char const* name);

std::vector<std::string> words_of(std::string_view text, std::string_view separators = " \t\n");

} // namespace suri::detail::input
