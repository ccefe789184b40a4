#include <suri/memory/copy.hpp>

namespace suri::detail {
namespace {

/// Returns whether two boxes with the same extents and pitches, `distance` elements apart, have an element in common.
bool boxes_meet(Index distance, Vec<4> const& extents, Vec<4> const& pitches, int axis) {
    if (axis == 0)
        return distance < extents[0] && -distance < extents[0];
    distance = greater(distance, -distance);
    Index const steps = distance / pitches[axis];
    for (Index const step : {steps, steps + 1})
        if (step < extents[axis] && boxes_meet(distance - step * pitches[axis], extents, pitches, axis - 1))
            return true;
    return false;
}

/// Merges the axes that both sides hold without gaps, so that the backend sees few and long rows.
Transfer merge_axes(Transfer const& given) {
    Transfer merged = given;
    merged.extents = {given.extents[0], 1, 1, 1};
    int last = 0;
    for (int axis = 1; axis < 4; ++axis) {
        if (given.extents[axis] == 1)
            continue;
        if (given.to_pitches[axis] != merged.to_pitches[last] * merged.extents[last] ||
            given.from_pitches[axis] != merged.from_pitches[last] * merged.extents[last]) {
            ++last;
            merged.to_pitches[last] = given.to_pitches[axis];
            merged.from_pitches[last] = given.from_pitches[axis];
        }
        merged.extents[last] *= given.extents[axis];
    }
    return merged;
}

void check_pitches(char const* side, AnyView const& view) {
    bool valid = view.pitches[0] == 1;
    for (int axis = 1; axis < view.extents.rank; ++axis)
        valid = valid && view.pitches[axis] >= saturating_mul(view.pitches[axis - 1], view.extents.values[axis - 1]);
    if (!valid)
        fail({"copy: the ", side, " has extents ", view.extents, " and pitches ",
              AnyVec(view.pitches, view.extents.rank),
              "; the first pitch must be 1, and each other at least the span of the axis before it"});
}

/// Gives a flat array the other side's extents.
void reshape(char const* side, AnyView& flat, AnyVec const& extents) {
    if (flat.extents.values[0] != saturating_product(extents.values))
        fail({"copy: the ", side, " has ", flat.extents.values[0], " elements, but the other side's extents ", extents,
              " hold ", saturating_product(extents.values), "; resize it"});
    flat.extents = extents;
    for (int axis = 1; axis < extents.rank; ++axis)
        flat.pitches[axis] = saturating_mul(flat.pitches[axis - 1], extents.values[axis - 1]);
}

} // namespace

Transfer plan_copy(AnyView to, AnyView from, Index element_bytes) {
    check_extents("copy", to.extents);
    check_extents("copy", from.extents);
    if (to.extents.rank < from.extents.rank)
        reshape("destination", to, from.extents);
    if (from.extents.rank < to.extents.rank)
        reshape("source", from, to.extents);
    auto const extents = to.extents.values;
    if (extents != from.extents.values)
        fail({"copy: the destination has extents ", to.extents, ", but the source has ", from.extents,
              "; copy between equal extents, with subview if need be"});
    if (holds_nothing(extents))
        return {};
    check_pitches("destination", to);
    check_pitches("source", from);

    if (to.pitches == from.pitches) {
        auto const bytes_apart =
            static_cast<Index>(reinterpret_cast<std::uintptr_t>(to.data) - reinterpret_cast<std::uintptr_t>(from.data));
        if (bytes_apart == 0)
            return {};
        if (boxes_meet(bytes_apart / element_bytes, extents, to.pitches, to.extents.rank - 1))
            fail({"copy: the destination overlaps the source; copy through a second buffer"});
    }

    Transfer transfer{static_cast<std::byte*>(const_cast<void*>(to.data)), static_cast<std::byte const*>(from.data),
                      extents, to.pitches * element_bytes, from.pitches * element_bytes};
    transfer.extents[0] *= element_bytes;
    transfer.to_pitches[0] = transfer.from_pitches[0] = 1;
    return merge_axes(transfer);
}

void queue_copy(QueueState const& queue, AnyView const& to, AnyView const& from, Index element_bytes) {
    auto const transfer = plan_copy(to, from, element_bytes);
    if (transfer.extents[0] == 0)
        return;
    ActivityScope const activity({Activity::Kind::copy, to.owner != nullptr ? to.owner->label() : "", queue.backend,
                                  queue.device, product(transfer.extents)});
    for (Allocation* const owner : {to.owner, from.owner})
        if (owner != nullptr)
            owner->add_user(queue);
    queue.model->copy(transfer);
}

} // namespace suri::detail
