// Declares what the run loop needs of checkpoints, beyond `io::save` and `io::load`.
#pragma once

#include "carried.hpp"

namespace suri::detail {

void save_parts(std::string const& path, StateParts const& parts, BeforeReplacing const& before_replacing = {});

void load_parts(std::string const& path, StateParts const& parts);

/// Returns the grid's last `io::load` and forgets it. It returns nothing unless loops had advanced the loaded state,
/// and the file and the grid's clock are unchanged since. All ranks call it.
std::optional<Restart> take_last_load(Shared<GridState> const& grid);

/// Throws unless the file's grid equals `grid`.
void check_grid(CheckpointFile const& file, GridState const& grid);

/// Reads a dataset of doubles that has `ndims` dimensions. Throws if it is damaged.
std::vector<double> read_doubles(CheckpointFile const& file, Dataset::Kind kind, std::string const& name, int ndims);

} // namespace suri::detail
