// Two sections share an element where a linear equation in their indices has a solution. Indices with equal pitches
// count as one unknown, and the search takes the largest pitch first, so sections of one array leave few choices.
#include <suri/port/section.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace suri::detail::port {
namespace {

struct Range {
    Index lo = 0;
    Index hi = 0;
};

class Meeting {
public:
    Meeting(Section const& a, Section const& b, bool wants_lead) : wants_lead_(wants_lead) {
        for (int axis = 0; axis < max_rank; ++axis) {
            add(a, axis, 1);
            add(b, axis, -1);
        }
        std::ranges::sort(groups_, groups_ + count_, std::greater{}, &Group::pitch);
        for (int group = count_ - 1; group >= 0; --group) {
            auto const& [pitch, range] = groups_[group];
            rest_[group] = {rest_[group + 1].lo + pitch * range.lo, rest_[group + 1].hi + pitch * range.hi};
        }
        for (int axis = 0; axis < 3; ++axis) {
            in_a_[axis] = term_of(a, axis, 1);
            in_b_[axis] = term_of(b, axis, -1);
        }
        search(0, b.address - a.address);
    }

    bool gave_up() const { return tries_left_ < 0; }
    std::optional<Vec<3>> lead() const { return lead_; }

private:
    struct Group {
        Index pitch = 0;
        Range range;
    };

    /// An index enters its group's unknown multiplied by `sign`, and `range` holds that product.
    struct Term {
        Index pitch = 0;
        Index sign = 1;
        Range range;
    };

    static Term term_of(Section const& section, int axis, Index side) {
        Index const last = section.extents[axis] - 1;
        Index const sign = section.pitches[axis] < 0 ? -side : side;
        return {last == 0 ? 0 : std::abs(section.pitches[axis]), sign, sign > 0 ? Range{0, last} : Range{-last, 0}};
    }

    int group_of(Index pitch) const {
        int group = 0;
        while (group < count_ && groups_[group].pitch != pitch)
            ++group;
        return group;
    }

    void add(Section const& section, int axis, Index side) {
        auto const term = term_of(section, axis, side);
        if (term.pitch == 0)
            return;
        int const group = group_of(term.pitch);
        count_ = greater(count_, group + 1);
        auto const [lo, hi] = groups_[group].range;
        groups_[group] = {term.pitch, {lo + term.range.lo, hi + term.range.hi}};
    }

    void search(int group, Index target) {
        if (group == count_) {
            if (target == 0)
                note_solution();
            return;
        }
        auto const& [pitch, range] = groups_[group];
        Index const lo = greater(range.lo, -floor_div(rest_[group + 1].hi - target, pitch));
        Index const hi = lesser(range.hi, floor_div(target - rest_[group + 1].lo, pitch));
        for (Index value = lo; value <= hi && (wants_lead_ || !lead_) && --tries_left_ >= 0; ++value) {
            values_[group] = value;
            search(group + 1, target - value * pitch);
        }
    }

    /// Returns the values that some terms of a group, which together have the range `own`, take in the solution.
    Range within_solution(Index pitch, Range own) const {
        if (pitch == 0)
            return own;
        int const group = group_of(pitch);
        auto const all = groups_[group].range;
        return {greater(own.lo, values_[group] - (all.hi - own.hi)),
                lesser(own.hi, values_[group] - (all.lo - own.lo))};
    }

    void note_solution() {
        Vec<3> lead;
        for (int axis = 0; axis < 3; ++axis) {
            auto const& s = in_a_[axis];
            auto const& t = in_b_[axis];
            auto const greatest = [&](Index pitch, Index sign, Range own) {
                auto const range = within_solution(pitch, own);
                return sign > 0 ? range.hi : -range.lo;
            };
            lead[axis] = greatest(s.pitch, s.sign, s.range) + greatest(t.pitch, -t.sign, t.range);
            if (s.pitch == t.pitch && s.sign == -t.sign)
                lead[axis] =
                    lesser(lead[axis], greatest(s.pitch, s.sign, {s.range.lo + t.range.lo, s.range.hi + t.range.hi}));
        }
        lead_ = max(lead, lead_.value_or(lead));
    }

    bool wants_lead_;
    int count_ = 0;
    int tries_left_ = 200;
    Group groups_[2 * max_rank];
    Range rest_[2 * max_rank + 1]; ///< The groups from this one on add up to a number of bytes in this range.
    Index values_[2 * max_rank]{};
    Term in_a_[3];
    Term in_b_[3];
    std::optional<Vec<3>> lead_;
};

bool is_aligned(Section const& section, Index origin) {
    bool aligned = (section.address - origin) % section.element_bytes == 0;
    for (int axis = 0; axis < max_rank; ++axis)
        aligned = aligned && section.pitches[axis] % section.element_bytes == 0;
    return aligned;
}

std::optional<Vec<3>> meet(Section const& a, Section const& b, bool wants_lead) {
    if (a.empty() || b.empty() || a.last() <= b.first() || b.last() <= a.first())
        return {};
    if (a.element_bytes == b.element_bytes && is_aligned(a, a.address) && is_aligned(b, a.address))
        if (Meeting const meeting(a, b, wants_lead); !meeting.gave_up())
            return meeting.lead();
    return with_rank<3>(a.extents) - 1;
}

/// Returns the axes as pairs of a positive pitch and an extent, in rising order.
auto sorted_axes(Section const& section) {
    std::array<std::pair<Index, Index>, max_rank> axes{};
    for (int axis = 0; axis < max_rank; ++axis)
        axes[static_cast<std::size_t>(axis)] = {std::abs(section.pitches[axis]), section.extents[axis]};
    std::ranges::sort(axes);
    return axes;
}

} // namespace

Section Section::of_bytes(Index first, Index last) {
    Section bytes{.address = first};
    bytes.extents[0] = last - first;
    bytes.pitches[0] = 1;
    return bytes;
}

Index Section::first() const {
    return address + dot(extents - 1, min(pitches, Indices{}));
}

Index Section::last() const {
    return address + dot(extents - 1, max(pitches, Indices{})) + element_bytes;
}

bool Section::is_contiguous() const {
    Index next = element_bytes;
    for (int axis = 0; axis < max_rank; next *= extents[axis++])
        if (extents[axis] > 1 && pitches[axis] != next)
            return false;
    return true;
}

bool Section::is_one_to_one() const {
    Index span = element_bytes;
    for (auto const& [pitch, extent] : sorted_axes(*this)) {
        if (extent > 1 && pitch < span)
            return false;
        span += (extent - 1) * pitch;
    }
    return true;
}

Section Section::as_runs() const {
    auto runs = of_bytes(first(), first() + element_bytes);
    int last_axis = 0;
    for (auto const& [pitch, extent] : sorted_axes(*this)) {
        if (extent == 1 || pitch == 0)
            continue;
        if (pitch == runs.pitches[last_axis] * runs.extents[last_axis]) {
            runs.extents[last_axis] *= extent;
        } else if (++last_axis == max_rank) {
            return of_bytes(first(), last());
        } else {
            runs.pitches[last_axis] = pitch;
            runs.extents[last_axis] = extent;
        }
    }
    return runs;
}

bool overlap(Section const& a, Section const& b) {
    return meet(a, b, false).has_value();
}

std::optional<Vec<3>> greatest_lead(Section const& a, Section const& b) {
    return meet(a, b, true);
}

} // namespace suri::detail::port
