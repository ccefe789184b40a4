#include <suri/grid/layout.hpp>

namespace suri::detail {

Layout make_layout(GridState const& grid, Index element_bytes) {
    // Rows or planes a multiple of this apart would all fall into the same few cache sets.
    constexpr Index conflict_bytes = 2048;
    Index const line = grid.queue->heap().properties.row_alignment / element_bytes;

    Layout layout{.halo = grid.halo, .pitches = {}, .origin = round_up(grid.halo[0], line)};
    Index const lead = layout.origin;
    Index pitch = 1;
    for (int axis = 0; axis < 3; ++axis) {
        layout.pitches[axis] = pitch;
        if (axis >= grid.rank)
            continue;
        pitch = saturating_mul(pitch, grid.axes[axis].cells + 1 + 2 * grid.halo[axis]);
        if (pitch > overflow / 16)
            return {.halo = grid.halo, .pitches = {}, .size = overflow};
        if (axis > 0)
            layout.origin += grid.halo[axis] * layout.pitches[axis];
        pitch = round_up(pitch, line);
        if (pitch * element_bytes % conflict_bytes == 0)
            pitch += line;
    }
    layout.size = lead + pitch;
    return layout;
}

} // namespace suri::detail
