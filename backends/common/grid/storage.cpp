#include <suri/grid/storage.hpp>
#include <suri/memory/copy.hpp>

namespace suri::detail {

Shared<Allocation> allocate_zeroed(GridState const& grid, Index bytes, char const* kind, std::string_view name) {
    Shared<Allocation> const memory(std::in_place, grid.queue->heap(), bytes, Pieces{kind, " \"", name, "\""},
                                    AllocOptions{name});
    grid.queue->zero({static_cast<std::uint64_t*>(memory->data()), bytes / 8});
    return memory;
}

void copy_now(GridState const& grid, void* to, void const* from, Index bytes) {
    if (bytes > 0)
        grid.queue->copy(plan_copy(View(static_cast<std::byte*>(to), Vec<1>(bytes)),
                                   View(static_cast<std::byte const*>(from), Vec<1>(bytes)), 1));
    grid.queue->wait();
}

void lay_out(FieldState& field) {
    auto const& grid = *field.grid;
    if (field.buffers[0] && field.layout.halo == grid.halo)
        return;
    if (field.open_views > 0)
        fail({"\"", field.name, "\" needs a wider halo, but an access to it is open; let that end first"});
    field.buffers[1] = field.buffers[2] = {}; // first, so that there are never more than before

    auto wider = field;
    wider.layout = make_layout(grid, field.held_cells(), grid.halo, field.location, field.element_bytes);
    wider.buffers[0] = {};
    wider.mark_changed();
    provide_buffer(wider, 0);
    provide_wall_values(wider);
    if (auto const all = field.held(); field.buffers[0] && !all.empty())
        grid.queue->copy(plan_copy(wider.bytes(all), field.bytes(all), field.element_bytes));
    field = wider;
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

Widening::Widening(GridState& grid, Vec<3> const& halo) : grid_(grid), kept_(grid.halo) {
    if (grid.runs > 0 && max(kept_, halo) != kept_)
        fail({"an opaque stage reads deeper ghosts than its step has; declare that depth in its uses"});
    grid.halo = max(kept_, halo);
}

} // namespace suri::detail
