#pragma once

#include "array_file.hpp"

#include <suri/io/arrays.hpp>

namespace suri::detail::input {

/// Returns the variable that the options name, or else the one with the field's name, or else the only one that fits.
std::unique_ptr<Variable> choose_variable(ArrayFile const& file, std::string const& file_name, FieldPart const& field,
                                          io::ReadOptions const& options, Warnings& warnings);

} // namespace suri::detail::input
