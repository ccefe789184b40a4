// What the run loop needs of checkpoints, beyond `io::save` and `io::load`.
#pragma once

#include "hdf5/store.hpp"

namespace suri::detail {

/// `annotate` may add attributes to each dataset.
void save_parts(std::string const& path, StateParts const& parts, std::function<void(Dataset&)> const& annotate = {},
                BeforeReplacing const& before_replacing = {});

void load_parts(std::string const& path, StateParts const& parts);

/// The file that this thread's last `io::load` has read, if that was for this grid, and neither the file nor the grid's
/// clock has changed since. Otherwise, and at the next call, it is empty. All ranks call it.
std::string take_path_of_last_load(Shared<GridState> const& grid);

/// Throws unless the file's grid is this one.
void check_grid(CheckpointFile const& file, GridState const& grid);

/// A dataset of doubles that has so many axes. Throws if it is damaged.
std::vector<double> read_doubles(CheckpointFile const& file, Dataset::Kind kind, std::string const& name, int rank);

} // namespace suri::detail
