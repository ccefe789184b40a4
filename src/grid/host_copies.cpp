// Queues copies between the host and a grid's device, and waits for them.
#include <suri/grid/host_copies.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/memory/copy.hpp>

namespace suri::detail {

void copy_now(GridState const& grid, void* to, void const* from, Index bytes) {
    if (bytes > 0)
        grid.queue->copy(plan_copy(View(static_cast<std::byte*>(to), Vec<1>(bytes)),
                                   View(static_cast<std::byte const*>(from), Vec<1>(bytes)), 1));
    grid.queue->wait();
}

void copy_now(FieldState const& field, View<std::byte, 3> const& to, View<std::byte, 3> const& from) {
    if (!holds_nothing(to.extents()))
        field.grid->queue->copy(plan_copy(to, from, field.element_bytes));
    field.grid->queue->wait();
}

View<std::byte, 3> part_in(std::byte* data, Box<3> const& box, Box<3> const& part, Index element_bytes) {
    auto const pitches = View<std::byte, 3>(data, box.extents()).pitches();
    return {data + dot(part.lo - box.lo, pitches) * element_bytes, part.extents(), pitches};
}

void store_held(FieldState const& field, Box<3> const& box, std::byte* values) {
    if (auto const part = intersection(box, field.held()); !part.empty())
        copy_now(field, field.bytes(part), part_in(values, box, part, field.element_bytes));
    note_written(field, intersection(box, field.held()));
}

} // namespace suri::detail
