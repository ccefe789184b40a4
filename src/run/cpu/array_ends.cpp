// Halves a box until its parts either stay within the callers' arrays or are small enough to sweep on copies.
#include "array_ends.hpp"

#include <suri/grid/storage.hpp>
#include <suri/halo/moves.hpp>
#include <suri/schedule/tiling.hpp>

#include <algorithm>
#include <cstring>
#include <memory>

namespace suri::detail {
namespace {

constexpr Index pack_lanes = 16; ///< The widest pack has this many lanes.

bool is_in_place(Argument const& argument) {
    return argument.field && argument.field->wrapped && argument.field->wrapped->as_buffer;
}

/// Returns the first element that a sweep of the point may load, and the element after the last.
std::pair<Index, Index> loaded_at(StageState const& stage, Wrapped const& array, Vec<3> const& point) {
    return {array.offset(point - stage.halo) - pack_lanes, array.offset(point + stage.halo) + pack_lanes + 1};
}

/// Says whether a sweep of point `low` may load before an array's start, or a sweep of point `high` beyond its end.
bool leaves_array(StageState const& stage, Vec<3> const& low, Vec<3> const& high) {
    return std::ranges::any_of(stage.arguments, [&](Argument const& argument) {
        return is_in_place(argument) &&
               (loaded_at(stage, *argument.field->wrapped, low).first < 0 ||
                loaded_at(stage, *argument.field->wrapped, high).second > argument.field->wrapped->span());
    });
}

/// Copies the rows that a box loads, and keeps them as far apart as in the array. Nothing touches the memory between
/// them.
std::unique_ptr<std::byte[]> copy_rows(StageState const& stage, Wrapped const& array, Box<3> const& box) {
    Index const bytes = array.field->element_bytes;
    Index const first = loaded_at(stage, array, box.lo).first;
    auto const size = [&](Index elements) { return static_cast<std::size_t>(elements * bytes); };
    std::unique_ptr<std::byte[]> copy(new std::byte[size(loaded_at(stage, array, box.hi - 1).second - first)]);
    Box<3> const read{box.lo - stage.halo, box.hi + stage.halo};
    for (Index z = read.lo[2]; z < read.hi[2]; ++z) {
        for (Index y = read.lo[1]; y < read.hi[1]; ++y) {
            Index const lo = array.offset({read.lo[0], y, z}) - pack_lanes;
            Index const hi = array.offset({read.hi[0], y, z}) + pack_lanes;
            std::memset(&copy[size(lo - first)], 0, size(hi - lo));
            if (Index const from = greater(lo, 0), to = lesser(hi, array.span()); from < to)
                std::memcpy(&copy[size(from - first)], array.data + from * bytes, size(to - from));
        }
    }
    return copy;
}

void sweep_on_copies(StageState const& stage, Box<3> const& box, Vec<3> const& shift, SweepBox const& sweep) {
    auto const stored = moved_by(box, shift);
    auto other = stage;
    std::vector<std::unique_ptr<std::byte[]>> copies;
    std::vector<Move> results;
    for (auto& argument : other.arguments) {
        if (!is_in_place(argument))
            continue;
        auto const& field = *argument.field;
        auto const& array = *field.wrapped;
        auto const index = static_cast<int>(std::ranges::find(field.buffers, array.as_buffer) - field.buffers);
        auto* const copy = copies.emplace_back(copy_rows(stage, array, stored)).get();
        Shared<FieldState> const copied(std::in_place, field);
        copied->buffers[index] =
            borrowed_buffer(copy, (array.offset({}) - loaded_at(stage, array, stored.lo).first - field.layout.origin) *
                                      field.element_bytes);
        auto const part = intersection(box, argument.region);
        if (bool const is_carry = argument.evolves && stage.substep.writes_carry() && index == Substep::carry_buffer;
            argument.written && (argument.target == index || is_carry) && !part.empty())
            results.push_back(Move::of(Move::Kind::copy, field.type, field.bytes(moved_by(part, shift), index),
                                       copied->bytes(moved_by(part, shift), index)));
        argument.field = copied;
    }
    sweep(other, box);
    for (auto const& move : results)
        apply_rows(move);
}

} // namespace

void sweep_within_arrays(StageState const& stage, Box<3> const& box, Vec<3> const& shift, SweepBox const& sweep) {
    auto const first = box.lo + shift;
    auto const last = box.hi - 1 + shift;
    if (!leaves_array(stage, first, last))
        return sweep(stage, box);
    int const axis = slowest_axis(box.extents());
    if (leaves_array(stage, last, first) || (axis == 0 && box.extents()[0] <= 4 * pack_lanes))
        return sweep_on_copies(stage, box, shift, sweep);
    auto below = box;
    auto above = box;
    below.hi[axis] = above.lo[axis] = box.lo[axis] + box.extents()[axis] / 2;
    sweep_within_arrays(stage, below, shift, sweep);
    sweep_within_arrays(stage, above, shift, sweep);
}

} // namespace suri::detail
