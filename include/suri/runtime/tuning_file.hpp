// The tuning file keeps the winners of earlier tunings. Each entry is a line with its own checksum, so a damaged entry
// is ignored.
#pragma once

#include <suri/core/error.hpp>

#include <string>
#include <vector>

namespace suri::detail {

/// Returns `given`, or if that is empty, the value of SURI_TUNING_FILE. The result is empty if there is neither.
std::string tuning_path(std::string_view given);

/// Returns the numbers of the last valid entry for `subject`. The result is empty if there is no such entry, or if the
/// file cannot be read.
std::vector<Index> read_tuning(std::string const& path, std::string const& subject);

/// Appends an entry. It does nothing if the file cannot be written.
void write_tuning(std::string const& path, std::string const& subject, std::vector<Index> const& numbers);

} // namespace suri::detail
