#pragma once

#include "../hdf5/library.hpp"
#include "array_file.hpp"

namespace suri::detail::input {

/// The name by which the object's own file was opened.
std::string file_name_of(hid_t object);

/// Whether it is a virtual dataset, or has external storage.
bool is_stored_elsewhere(hid_t dataset);

/// Says which file or dataset is missing or too small, among those that hold the values within `used`. It is empty if
/// none is. HDF5 itself reads zeros or the fill value for them, and reports nothing.
std::string missing_source(hid_t dataset, Hyperslab const& used);

} // namespace suri::detail::input
