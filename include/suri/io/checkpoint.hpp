#pragma once

#include <suri/io/state.hpp>

namespace suri::io {

/// Writes the state to one HDF5 file. An existing file is replaced only once the new one is whole and on the disk.
/// All ranks call it, and if it fails, they all throw.
void save(std::string const& path, State const& state);

/// Sets the state from a checkpoint, which may hold more, of any backend and ranks. The whole of what is needed is
/// checked first: if that fails, all ranks throw and nothing has changed.
void load(std::string const& path, State const& state);

} // namespace suri::io
