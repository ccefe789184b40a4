#include <suri/grid/storage.hpp>
#include <suri/memory/copy.hpp>

namespace suri::detail {
namespace {

Shared<Allocation> allocate_zeroed(FieldState const& field, Layout const& layout) {
    auto const& queue = *field.grid->queue;
    Index const bytes = saturating_mul(layout.size, field.element_bytes);
    Shared<Allocation> const buffer(std::in_place, queue.heap(), bytes, Pieces{"field \"", field.name, "\""},
                                    AllocOptions{field.name});
    queue.zero({static_cast<std::uint64_t*>(buffer->data()), bytes / 8});
    return buffer;
}

} // namespace

void lay_out(FieldState& field) {
    auto const old = field.buffers[field.front];
    if (old && field.layout.halo == field.grid->halo)
        return;
    field.buffers[1 - field.front] = {}; // first, so that there are never three
    auto const layout = make_layout(*field.grid, field.element_bytes);
    auto const buffer = allocate_zeroed(field, layout);
    if (old && !holds_nothing(field.points())) {
        // The views only carry addresses; their extents and pitches count the field's elements.
        auto* const origin = static_cast<std::byte*>(buffer->data()) + layout.origin * field.element_bytes;
        field.grid->queue->copy(plan_copy(View<std::byte, 3>(origin, field.points(), layout.pitches),
                                          field.view<std::byte>(), field.element_bytes));
    }
    field.buffers[field.front] = buffer;
    field.layout = layout;
    field.filled = false;
}

void provide_back_buffer(FieldState& field) {
    if (!field.buffers[1 - field.front])
        field.buffers[1 - field.front] = allocate_zeroed(field, field.layout);
}

} // namespace suri::detail
