// Tracks where a caller's array and its field differ, and copies those boxes when they are needed.
#include <suri/grid/boxes.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/memory/copy.hpp>

#include <algorithm>
#include <cstring>

namespace suri::detail {
namespace {

void add_box(std::vector<Box<3>>& boxes, Box<3> const& box) {
    if (box.empty() || std::ranges::any_of(boxes, [&](Box<3> const& old) { return intersection(old, box) == box; }))
        return;
    remove_box(boxes, box);
    boxes.push_back(box);
}

void queue_move(FieldState const& field, Box<3> const& box, View<std::byte, 3> const& other, bool to_field) {
    auto const own = field.bytes(box);
    field.grid->queue->copy(plan_copy(to_field ? own : other, to_field ? other : own, field.element_bytes));
}

/// A queue copies only dense rows, so a host array whose rows are not dense goes through dense pieces.
void move_points(Wrapped const& array, Box<3> const& box, bool to_field) {
    Index const bytes = array.field->element_bytes;
    std::vector<std::byte> dense;
    for_pieces(box, [&](Box<3> const& piece) {
        dense.resize(static_cast<std::size_t>(product(piece.extents()) * bytes));
        auto const each_point = [&] {
            with_element(array.field->type, [&]<class T>(T) {
                std::byte* packed = dense.data();
                Vec<3> at;
                do {
                    std::byte* const spread = array.data + array.offset(piece.lo + at) * bytes;
                    std::memcpy(to_field ? packed : spread, to_field ? spread : packed, sizeof(T));
                    packed += bytes;
                } while (advance(at, piece.extents()));
            });
        };
        if (to_field)
            each_point();
        queue_move(*array.field, piece, {dense.data(), piece.extents()}, to_field);
        array.grid->queue->wait();
        if (!to_field)
            each_point();
    });
}

void transfer(Wrapped& array, Box<3> const& box, bool to_field) {
    if (box.empty())
        return;
    Index const bytes = array.field->element_bytes;
    if (array.is_plain())
        queue_move(*array.field, box, {array.data + array.offset(box.lo) * bytes, box.extents(), array.pitches},
                   to_field);
    else
        move_points(array, box, to_field);
    ++(to_field ? array.transfers.to_device : array.transfers.from_device);
    (to_field ? array.transfers.bytes_to_device : array.transfers.bytes_from_device) += product(box.extents()) * bytes;
}

/// Steps swap a field's buffers, and may leave its values in one of Suri's buffers instead of the array.
void return_to_array(Wrapped& array) {
    auto& field = *array.field;
    auto const index = static_cast<int>(std::ranges::find(field.buffers, array.as_buffer) - field.buffers);
    if (index == 0)
        return;
    queue_move(field, field.held(), field.bytes(field.held(), index), false);
    field.commit(index);
    array.grid->queue->wait();
}

} // namespace

bool WrappedArray::is_plain() const {
    auto const extents = box.extents();
    return pitches[0] == 1 && pitches[1] >= extents[0] && pitches[2] >= pitches[1] * extents[1];
}

Wrapped::Wrapped(WrappedArray const& array, FieldState& its_field)
    : WrappedArray(array), field(&its_field), grid(its_field.grid) {
    grid->wrapped.push_back(this);
}

Wrapped::~Wrapped() {
    std::erase(grid->wrapped, this);
}

void expect_changes(GridState& grid) {
    for (auto* const array : grid.wrapped)
        if (grid.runs == 0 && !array->is_host_only && array->field->open_writers == 0)
            note_array_changed(*array, array->box);
}

void update_from_array(FieldState& field) {
    if (!field.wrapped || field.wrapped->newer_in_array.empty())
        return;
    auto& array = *field.wrapped;
    for (auto const& box : array.newer_in_array)
        transfer(array, intersection(box, field.stored()), true);
    field.grid->queue->wait(); // The caller may change the array as soon as this call has ended.
    array.newer_in_array.clear();
}

void note_written(FieldState const& field, Box<3> const& box) {
    if (!field.wrapped)
        return;
    auto& array = *field.wrapped;
    if (!array.as_buffer) {
        remove_box(array.newer_in_array, box);
        add_box(array.newer_in_field, intersection(box, array.box));
        if (array.caller_fills) // The values may now lie in another buffer, which lacks the caller's ghosts.
            for (auto const& ghosts : boxes_around(array.box, field.held()))
                add_box(array.newer_in_array, ghosts);
    }
    if (!array.is_host_only && field.grid->runs == 0)
        update_array(array, array.box);
}

void hand_back(GridState& grid) {
    for (auto* const array : grid.wrapped) {
        if (grid.runs == 0 && array->as_buffer)
            return_to_array(*array);
        else if (grid.runs == 0 && !array->is_host_only)
            update_array(*array, array->box);
    }
}

void note_array_changed(Wrapped& array, Box<3> const& box) {
    array.field->mark_changed();
    if (array.as_buffer)
        return;
    remove_box(array.newer_in_field, box);
    add_box(array.newer_in_array, box);
}

void update_array(Wrapped& array, Box<3> const& box) {
    for (auto const& newer : array.newer_in_field)
        transfer(array, intersection(newer, box), false);
    array.grid->queue->wait();
    remove_box(array.newer_in_field, box);
}

} // namespace suri::detail
