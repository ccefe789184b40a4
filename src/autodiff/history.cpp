// Sets buffers aside for the history's records, and recycles those that no record holds any more.
#include "history.hpp"

#include <suri/grid/storage.hpp>
#include <suri/memory/copy.hpp>

#include <algorithm>
#include <ranges>

namespace suri::detail::autodiff {

double* History::scalar_at(Index place) {
    constexpr Index block = 512;
    if (place / block == std::ssize(scalar_blocks_))
        scalar_blocks_.push_back(allocate_zeroed(*grid_, block * 8, "earlier values of", "scalars"));
    return static_cast<double*>(scalar_blocks_[static_cast<std::size_t>(place / block)]->data()) + place % block;
}

void History::copy(void* to, void const* from, Index bytes) const {
    grid_->queue->copy(plan_copy(View(static_cast<std::byte*>(to), Vec<1>(bytes)),
                                 View(static_cast<std::byte const*>(from), Vec<1>(bytes)), 1));
}

void History::push(std::vector<Quantity> const& quantities) {
    for (Index i = 0; i < std::ssize(quantities); ++i) // Whatever can fail comes first.
        scalar_at(scalars_ + i);
    auto const make_room = [](auto& list, std::size_t more) {
        if (list.size() + more > list.capacity())
            list.reserve(2 * list.size() + more);
    };
    within_memory({"the record of a gradient's steps, which has grown to ", std::ssize(records_),
                   " entries; limit its states in autodiff::Options"},
                  [&] {
                      make_room(versions_, quantities.size());
                      make_room(records_, 1);
                  });
    /// With several ranks, ghosts are recorded as unfilled. Other ranks' points may reach the halo later, without the
    /// ghosts that follow from them.
    for (auto const& [field, scalar] : quantities) {
        if (scalar)
            copy(scalar_at(scalars_++), scalar->data, 8);
        else
            ++holders_[&*versions_.emplace_back(field->buffers[0], field->filled && !grid_->ranks, field->filled_depth)
                             .buffer];
    }
    records_.push_back({&quantities, grid_->step});
}

void History::restore() {
    auto const& [quantities, step] = records_.back();
    grid_->step = step;
    auto kept = versions_.rbegin();
    Index place = scalars_;
    for (auto const& next : std::views::reverse(*quantities)) {
        if (next.scalar) {
            copy(next.scalar->data, scalar_at(--place), 8);
            continue;
        }
        auto& field = *next.field;
        auto const& [wanted, is_filled, filled_depth] = *kept++;
        if (field.buffers[0] == wanted)
            continue;
        auto const present = std::exchange(field.buffers[0], wanted);
        std::replace(field.buffers + 1, std::end(field.buffers), wanted, present);
        retire(field, present);
        field.mark_changed();
        field.filled = is_filled;
        field.filled_depth = filled_depth;
    }
}

void History::pop() {
    auto const& quantities = *records_.back().quantities;
    for (auto const& next : std::views::reverse(quantities)) {
        if (next.scalar) {
            --scalars_;
            continue;
        }
        if (--holders_[&*versions_.back().buffer] == 0)
            holders_.erase(&*versions_.back().buffer);
        retire(*next.field, versions_.back().buffer);
        versions_.pop_back();
    }
    records_.pop_back();
}

void History::retire(FieldState& field, Shared<Allocation> const& buffer) {
    if (holders_.contains(&*buffer) || std::ranges::count(field.buffers, buffer) > 0)
        return;
    spares_[&field].layout = field.layout;
    spares_[&field].buffers.push_back(buffer);
}

void History::detach(FieldState& field, int buffer, bool keeps_values) {
    if (!holds(field, buffer))
        return;
    Index const bytes = field.layout.size * field.element_bytes;
    auto& spares = spares_[&field].buffers;
    if (spares.empty())
        spares.push_back(
            allocate_zeroed(*grid_, bytes, "a state (autodiff::Options can limit them) of field", field.name));
    if (keeps_values)
        copy(spares.back()->data(), field.buffers[buffer]->data(), bytes);
    field.buffers[buffer] = spares.back();
    spares.pop_back();
}

void History::drop_stale_spares() {
    std::erase_if(spares_, [](auto const& entry) { return entry.first->layout != entry.second.layout; });
}

} // namespace suri::detail::autodiff
