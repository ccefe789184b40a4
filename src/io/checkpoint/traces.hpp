// Saves and loads the traces of receivers. Receivers have no names, so their field and their positions identify them.
#pragma once

#include "../hdf5/store.hpp"

namespace suri::detail {

/// Returns the traces and positions of each set. The datasets refer to the receivers' own samples. All ranks call it.
std::vector<Dataset> datasets_of_receivers(StateParts const& parts);

/// Returns the samples of each set. Throws if the file has none for one of the sets.
std::vector<std::vector<double>> read_traces(CheckpointFile const& file, StateParts const& parts);

/// Returns whether the file is known to have traces from the positions of these receivers.
bool has_traces_of(CheckpointFile const& file, StageState const& receivers);

} // namespace suri::detail
