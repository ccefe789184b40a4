// Fills ghosts on a CPU. One thread writes the ghosts anchored in a box, ideally just after it has computed that box.
#pragma once

#include <suri/boundary/ghosts.hpp>

namespace suri::detail {

/// Writes the ghosts whose anchors lie in `box`.
void fill_box(Ghosts const& ghosts, Box<3> const& box);

} // namespace suri::detail
