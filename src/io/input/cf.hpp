// What the CF conventions, and common names, say about a file's dimensions and variables.
#pragma once

#include "array_file.hpp"

#include <set>

namespace suri::detail::input {

/// The first three are the numbers of the grid's axes.
enum class Direction : std::uint8_t { x, y, z, time, unknown };

struct DimensionMeaning {
    Direction direction = Direction::unknown;
    bool is_guess = false;     ///< whether only a customary name, such as "easting", gives the direction
    bool is_longitude = false; ///< by its labels, which its values may belie
    bool is_auxiliary = false; ///< whether an auxiliary coordinate stands in for a missing coordinate variable
    bool is_named = false;     ///< which "dim_0" is not
    std::unique_ptr<Variable> coordinate{};
};

/// One for each dimension. `file` is null for a format that has one array.
std::vector<DimensionMeaning> meanings_of(Variable const& variable, ArrayFile const* file);

/// The direction that a name such as "lon" or "valid_time" stands for.
Direction direction_called(std::string const& name);

/// The paths of the variables that describe others.
struct AuxiliaryPaths {
    std::set<std::string> of_grid;   ///< auxiliary coordinates, bounds, cell measures, formula terms and grid mappings
    std::set<std::string> ancillary; ///< such as masks and errors
};

AuxiliaryPaths auxiliary_paths(ArrayFile const& file, std::vector<ArrayFile::Entry> const& entries);

/// A text attribute in lower case, with no space around it.
std::string lower_text(Variable const& variable, char const* name);

std::vector<std::string> words_of(std::string_view text, std::string_view separators = " \t\n");

} // namespace suri::detail::input
