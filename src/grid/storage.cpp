// Decides whether a field lies in Suri's memory or in a caller's array, and moves it when its halo must grow.
#include <suri/grid/boxes.hpp>
#include <suri/grid/metric_field.hpp>
#include <suri/grid/storage.hpp>
#include <suri/memory/copy.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

/// Returns 1 along the axes where a pattern's strides leave space for one more point, and 0 along the others.
Vec<3> top_of(GridState const& grid, Pattern const& pattern) {
    auto top = Vec<3>::all(1);
    for (int axis = 0; axis + 1 < grid.dimensions; ++axis)
        top[axis] = pattern.pitches[axis + 1] / pattern.pitches[axis] >
                            grid.own_cells.extents()[axis] + 2 * pattern.ghosts[axis]
                        ? 1
                        : 0;
    return top;
}

bool has_ghosts_for(GridState const& grid, Pattern const& pattern, GhostWidths const& ghost_widths) {
    if (pattern.pitches[0] == 0 || max(pattern.ghosts, ghost_widths.ghosts) != pattern.ghosts)
        return false;
    for (int axis = 0; axis < grid.dimensions; ++axis)
        if (grid.own_cells.hi[axis] == grid.axes[axis].cells &&
            ghost_widths.above_cells[axis] > pattern.ghosts[axis] + top_of(grid, pattern)[axis])
            return false;
    return true;
}

/// Suri's own buffers get padding for the unused loads that a wider `halo` allows.
Layout patterned_layout(GridState const& grid, Pattern const& pattern, Vec<3> const& top, Vec<3> const& halo) {
    constexpr Index line = 64;
    Layout layout{.halo = pattern.ghosts, .pitches = pattern.pitches, .top = top, .follows_pattern = true};
    auto extents = grid.own_cells.extents() + 2 * pattern.ghosts + top;
    for (int axis = grid.dimensions; axis < 3; ++axis) {
        extents[axis] = 1;
        layout.pitches[axis] = layout.pitches[axis - 1] * extents[axis - 1];
    }
    Index const padding = dot(max(halo - pattern.ghosts, Vec<3>{}), layout.pitches) + line;
    Index const first = dot(grid.own_cells.lo - pattern.ghosts, layout.pitches);
    layout.origin = (padding - first + line - 1) & -line;
    layout.size = round_up(layout.origin + first + dot(extents - 1, layout.pitches) + padding, line);
    return layout;
}

Layout boxed_layout(FieldState const& field, Vec<3> const& halo) {
    FieldState sized{field.grid, {}, field.location, field.type, field.element_bytes};
    sized.support = field.support;
    sized.layout = {.halo = halo, .pitches = {}, .window = field.support->window};
    auto const stored = sized.stored().empty() ? Box<3>{{}, Vec<3>::all(1)} : sized.stored();
    auto const below = max(0 - stored.lo, Vec<3>{});
    auto layout = make_layout(*field.grid, {stored.lo + below, stored.hi - 1 - below}, below, field.location,
                              field.element_bytes);
    // A sweep begins each row at an aligned index, and loads from the halo below that.
    Index const lead = round_up(halo[0], field.grid->queue->heap().properties.row_alignment / field.element_bytes);
    layout.origin += lead;
    layout.size += layout.size == overflow ? 0 : lead;
    layout.halo = halo;
    layout.window = field.support->window;
    return layout;
}

/// Records what the array must supply after its field has moved to new storage. The field's points have moved with it,
/// unless the new storage is `blank`.
void restart_mirror(Wrapped& array, bool is_array, bool blank) {
    auto const& field = *array.field;
    array.as_buffer = is_array ? field.buffers[0] : Shared<Allocation>();
    if (is_array)
        array.newer_in_array.clear();
    for (auto const& box : boxes_around(array.box, blank ? Box<3>{} : field.held()))
        note_array_changed(array, box);
}

} // namespace

Storage storage_for(FieldState const& field, Vec<3> const& halo, GhostWidths const& ghost_widths) {
    auto const& grid = *field.grid;
    auto const& pattern = grid.patterns[field.element_bytes / 4];
    if (field.support)
        return {boxed_layout(field, halo)};
    if (!spans_all(field.location) || !has_ghosts_for(grid, pattern, ghost_widths))
        return {make_layout(grid, field.held_cells(), halo, field.location, field.element_bytes)};
    auto const& array = field.wrapped;
    bool is_array =
        array && !array->is_host_only && array->is_plain() && max(array->ghosts, ghost_widths.ghosts) == array->ghosts;
    for (int axis = 0; axis < grid.dimensions && is_array; ++axis)
        is_array = array->pitches[axis] == pattern.pitches[axis];
    if (is_array)
        return {patterned_layout(grid, {pattern.pitches, array->ghosts}, field.held().hi - grid.own_cells.hi, halo),
                true};
    return {patterned_layout(grid, pattern, top_of(grid, pattern), halo)};
}

void offer_pattern(Wrapped const& array) {
    auto& pattern = array.grid->patterns[array.field->element_bytes / 4];
    auto const all = Vec<3>::all(1);
    if (!array.is_host_only && !array.box.empty() && array.is_plain() &&
        (pattern.pitches[0] == 0 || dot(array.ghosts, all) > dot(pattern.ghosts, all)))
        pattern = {array.pitches, array.ghosts};
}

Shared<Allocation> allocate_zeroed(GridState const& grid, Index bytes, char const* kind, std::string_view name) {
    Shared<Allocation> const memory(std::in_place, grid.queue->heap(), bytes, Pieces{kind, " \"", name, "\""},
                                    AllocOptions{name});
    grid.queue->zero({static_cast<std::uint64_t*>(memory->data()), bytes / 8});
    return memory;
}

Shared<Allocation> borrowed_buffer(std::byte* memory, Index bytes) {
    return Shared<Allocation>(std::in_place, static_cast<void*>(memory + bytes));
}

void lay_out(FieldState& field) {
    auto const& grid = *field.grid;
    if (field.buffers[0] && grid.wraps == 0 && !field.support && field.layout.halo == grid.halo)
        return;
    auto const [layout, is_array] = storage_for(field, grid.halo, grid.ghost_widths);
    bool const was_array = field.wrapped && field.wrapped->as_buffer;
    if (field.buffers[0] && field.layout == layout && was_array == is_array)
        return;
    if (field.open_views > 0)
        fail({"\"", field.name, "\" needs a wider halo, but an access to it is open; let that end first"});
    if (field.wrapped) // Only the field's points move to the new storage, so the array must keep the ghosts.
        for (auto const& ghosts : boxes_around(field.wrapped->box, field.held()))
            update_array(*field.wrapped, ghosts);
    // The spare buffers are freed first, so that there are never more buffers than before.
    field.buffers[1] = field.buffers[2] = {};

    auto wider = field;
    wider.layout = layout;
    wider.buffers[0] = {};
    if (is_array)
        wider.buffers[0] =
            borrowed_buffer(field.wrapped->data, (field.wrapped->offset({}) - layout.origin) * field.element_bytes);
    wider.mark_changed();
    provide_buffer(wider, 0);
    provide_wall_values(wider);
    bool const is_new = !field.buffers[0];
    if (field.is_metric())
        tabulate_metric(wider);
    else if (auto const all = field.held(); !is_new && !is_array && !was_array && !all.empty())
        grid.queue->copy(plan_copy(wider.bytes(all), field.bytes(all), field.element_bytes));
    field = wider;
    if (field.wrapped)
        restart_mirror(*field.wrapped, is_array, is_new || was_array);
}

void provide_wall_values(FieldState& field) {
    for (int axis = 0; axis < 3; ++axis)
        for (int side = 0; side < 2; ++side)
            if (field.walls[axis][side].formula)
                field.wall_values[axis][side] = allocate_zeroed(
                    *field.grid, saturating_mul(field.wall_layout(axis).size, sizeof(double)), "field", field.name);
}

void provide_buffer(FieldState& field, int buffer) {
    if (!field.buffers[buffer])
        field.buffers[buffer] =
            allocate_zeroed(*field.grid, saturating_mul(field.layout.size, field.element_bytes), "field", field.name);
}

Widening::Widening(GridState& grid, Vec<3> const& halo, GhostWidths const& ghost_widths)
    : grid_(grid), kept_(grid.halo), kept_ghost_widths_(grid.ghost_widths) {
    auto const loses = [&](Pattern const& pattern) {
        return has_ghosts_for(grid, pattern, kept_ghost_widths_) &&
               !has_ghosts_for(grid, pattern, wider(kept_ghost_widths_, ghost_widths));
    };
    auto const outgrows = [&](Wrapped const* array) {
        return array->as_buffer && max(array->ghosts, ghost_widths.ghosts) != array->ghosts;
    };
    if (grid.runs > 0 && (max(kept_, halo) != kept_ || std::ranges::any_of(grid.patterns, loses) ||
                          std::ranges::any_of(grid.wrapped, outgrows)))
        fail({"an opaque stage reads deeper ghosts than its step has; declare that depth in its uses"});
    grid.halo = max(kept_, halo);
    grid.ghost_widths = wider(kept_ghost_widths_, ghost_widths);
}

} // namespace suri::detail
