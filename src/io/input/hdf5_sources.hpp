#pragma once

#include "../hdf5/library.hpp"
#include "array_file.hpp"

namespace suri::detail::input {

/// Returns the name by which the object's own file was opened.
std::string file_name_of(hid_t object);

/// Returns whether the dataset is virtual, or has external storage.
bool is_stored_elsewhere(hid_t dataset);

/// Describes a file or dataset that should hold values within `used`, but is missing or too small. Returns an empty
/// text if there is none. HDF5 itself would read zeros or the fill value, and report nothing.
std::string missing_source(hid_t dataset, Hyperslab const& used);

} // namespace suri::detail::input
