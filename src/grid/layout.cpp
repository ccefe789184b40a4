// Chooses the pitches and the alignment of a field's storage.
#include <suri/grid/layout.hpp>

namespace suri::detail {

Layout make_layout(GridState const& grid, Box<3> const& cells, Vec<3> const& halo, stencil::Location location,
                   Index element_bytes) {
    // Rows or planes a multiple of this apart would all fall into the same few cache sets.
    constexpr Index conflict_bytes = 2048;
    constexpr Index widest_pack = 16;
    Index const line = grid.queue->heap().properties.row_alignment / element_bytes;

    // A sweep aligns its packs before it shifts them to a periodic image, so they may begin below the halo.
    Index const below = halo[0] + (grid.axes[0].periodic ? widest_pack : 0);
    Layout layout{.halo = halo, .pitches = {}, .origin = round_up(below, line)};
    Index const lead = layout.origin;
    Index pitch = 1;
    for (int axis = 0; axis < 3; ++axis) {
        layout.pitches[axis] = pitch;
        if (axis >= grid.dimensions || !spans(location, axis))
            continue;
        Index const first = axis == 0 ? cells.lo[0] / line * line : cells.lo[axis];
        pitch = saturating_mul(pitch, cells.hi[axis] - first + 1 + 2 * halo[axis]);
        if (pitch > overflow / 16)
            return {.halo = halo, .pitches = {}, .size = overflow};
        layout.origin += ((axis > 0 ? halo[axis] : 0) - first) * layout.pitches[axis];
        pitch = round_up(pitch, line);
        if (pitch * element_bytes % conflict_bytes == 0)
            pitch += line;
    }
    layout.size = lead + round_up(pitch + widest_pack, line);
    return layout;
}

Vec<3> spread_pitches(Layout const& layout, stencil::Location location) {
    auto pitches = layout.pitches;
    for (int axis = 0; axis < 3; ++axis)
        pitches[axis] *= spans(location, axis) ? 1 : 0;
    return pitches;
}

Vec<3> points_at(GridState const& grid, stencil::Location location) {
    auto counts = grid.cells();
    for (int axis = 0; axis < 3; ++axis) {
        if (!spans(location, axis))
            counts[axis] = 1;
        else if (counts[axis] > 0 && staggered(location, axis) && !grid.axes[axis].periodic)
            ++counts[axis];
    }
    return counts;
}

} // namespace suri::detail
