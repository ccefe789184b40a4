// Allocating a field's buffers, and widening their halo.
#pragma once

#include <suri/grid/field_state.hpp>
#include <suri/memory/copy.hpp>
#include <suri/memory/fill.hpp>

namespace suri::detail {

/// Points as rows of bytes, so that one copy serves both precisions.
inline View<std::byte, 3> byte_view(void* data, Vec<3> extents, Vec<3> const& pitches, Index element_bytes) {
    extents[0] *= element_bytes;
    return {static_cast<std::byte*>(data), extents, {1, pitches[1] * element_bytes, pitches[2] * element_bytes}};
}

/// Points of the host with no gaps between them.
inline View<std::byte, 3> byte_view(void* data, Vec<3> const& extents, Index element_bytes) {
    return byte_view(data, extents, {1, extents[0], extents[0] * extents[1]}, element_bytes);
}

inline View<std::byte, 3> byte_view(FieldState const& field, Box<3> const& box) {
    return byte_view(field.data() + dot(box.lo, field.layout.pitches) * field.element_bytes, box.extents(),
                     field.layout.pitches, field.element_bytes);
}

/// The threads that will sweep the buffer zero it, which places its pages on their NUMA nodes.
template <Backend Acc>
SURI_COLD Shared<Allocation> allocate_zeroed(Queue<Acc> const& queue, FieldState const& field, Layout const& layout) {
    Index const bytes = saturating_mul(layout.size, field.element_bytes);
    auto const buffer = allocate(queue.device(), bytes, "field \"", field.label(), "\"");
    fill(queue, View<std::uint64_t>(static_cast<std::uint64_t*>(buffer->data()), bytes / 8), 0);
    return buffer;
}

/// Gives the field its grid's present halo. If that fails, the field keeps its values.
template <Backend Acc>
SURI_COLD void lay_out(Queue<Acc> const& queue, FieldState& field) {
    auto const old = field.buffers[field.front];
    if (old && field.layout.halo == field.grid->halo)
        return;
    field.buffers[1 - field.front] = {}; // first, so that there are never three
    auto const layout = make_layout(*field.grid, field.element_bytes);
    auto const buffer = allocate_zeroed(queue, field, layout);
    if (old) {
        auto* const origin = static_cast<std::byte*>(buffer->data()) + layout.origin * field.element_bytes;
        copy(queue, byte_view(origin, field.points(), layout.pitches, field.element_bytes),
             byte_view(field, {{}, field.points()}));
    }
    field.buffers[field.front] = buffer;
    field.layout = layout;
    field.filled = false;
}

template <Backend Acc>
void provide_back_buffer(Queue<Acc> const& queue, FieldState& field) {
    if (!field.buffers[1 - field.front])
        field.buffers[1 - field.front] = allocate_zeroed(queue, field, field.layout);
}

} // namespace suri::detail
