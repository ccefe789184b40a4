#pragma once

#include <suri/io/state.hpp>

namespace suri::io {

/// Writes the state to one HDF5 file. An existing file is replaced only once the new one is whole and on the disk.
/// All ranks call it, and if it fails, they all throw.
void save(std::string const& path, State const& state);

/// Sets the state from a checkpoint, which may hold more parts and come from any backend and any number of ranks. It
/// checks everything that it needs first. If that fails, all ranks throw and nothing has changed.
void load(std::string const& path, State const& state);

} // namespace suri::io
