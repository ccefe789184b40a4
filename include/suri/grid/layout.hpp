#pragma once

#include <suri/grid/grid_state.hpp>

namespace suri::detail {

/// Where a field's points lie in its storage, in elements. Every axis has room for the indices from `-halo` to
/// `cells + halo`, whatever the field's location. Point 0 of each row is aligned; its low ghosts end the row before.
struct Layout {
    Vec<3> halo;
    Vec<3> pitches;
    Index origin = 0;
    Index size = 0; ///< may be `overflow`
};

Layout make_layout(GridState const& grid, Index element_bytes);

} // namespace suri::detail
