// The traces of receivers in a checkpoint. Receivers have no names, so their field and their positions identify them.
#pragma once

#include "hdf5/store.hpp"

namespace suri::detail {

/// The traces and the positions of each set. They refer to the receivers' own samples. All ranks call it.
std::vector<Dataset> datasets_of_receivers(StateParts const& parts);

/// The samples of each set. Throws if the file has none for one of them.
std::vector<std::vector<double>> read_traces(CheckpointFile const& file, StateParts const& parts);

/// Whether the file is known to have traces from the positions of these receivers.
bool has_traces_of(CheckpointFile const& file, StageState const& receivers);

} // namespace suri::detail
