// The winners of earlier tunings. Each is a line that carries its own checksum, so no damage makes a wrong one count.
#pragma once

#include <suri/core/error.hpp>

#include <string>
#include <vector>

namespace suri::detail {

/// `given`, or else SURI_TUNING_FILE, or else nothing.
std::string tuning_path(std::string_view given);

/// The last sound entry for what `subject` describes. It is empty if there is none, or the file cannot be read.
std::vector<Index> read_tuning(std::string const& path, std::string const& subject);

/// Appends an entry, if it can.
void write_tuning(std::string const& path, std::string const& subject, std::vector<Index> const& numbers);

} // namespace suri::detail
