// What the run loop needs of checkpoints, beyond `io::save` and `io::load`.
#pragma once

#include "carried.hpp"

namespace suri::detail {

void save_parts(std::string const& path, StateParts const& parts, BeforeReplacing const& before_replacing = {});

void load_parts(std::string const& path, StateParts const& parts);

/// The grid's last `io::load`, if that has read a state in the middle of a loop's run, and neither the file nor the
/// grid's clock has changed since. The next call gives none. All ranks call it.
std::optional<Restart> take_last_load(Shared<GridState> const& grid);

/// Throws unless the file's grid is this one.
void check_grid(CheckpointFile const& file, GridState const& grid);

/// A dataset of doubles that has so many axes. Throws if it is damaged.
std::vector<double> read_doubles(CheckpointFile const& file, Dataset::Kind kind, std::string const& name, int rank);

} // namespace suri::detail
