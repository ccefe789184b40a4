// Merges what the ranks have written to their copies of a profile or a slab.
#include "slabs.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/grid/host_copies.hpp>
#include <suri/ranks/collective.hpp>

#include <cstring>
#include <optional>
#include <set>

namespace suri::detail {

struct SlabWrites {
    static constexpr std::string_view attachment_name = "slab writes";

    bool may_differ = false;         ///< The copies may differ from rank to rank.
    std::vector<std::byte> agreed{}; ///< These were the points when the copies last agreed.
    std::string writer{};            ///< This is the last stage that has had a view for writing.
    bool had_gaps = false;           ///< On some rank, other ranks' points have replaced zeros.
    bool is_beside_others = false;   ///< Other fields were open when the last view for writing began.
    std::set<std::string> warnings{};
};

namespace {

/// Returns null until the user's code has written the field on several ranks.
Shared<SlabWrites> writes_of(FieldState const& field) {
    return field.attachments.get<SlabWrites>();
}

void warn_once(FieldState const& field, Pieces pieces) {
    if (auto const [text, is_new] = writes_of(field)->warnings.insert(join(pieces)); is_new)
        warn({*text});
}

/// Returns the owned points in host memory, x fastest.
std::vector<std::byte> download_slab(FieldState const& field) {
    auto const box = field.owned();
    std::vector<std::byte> values(static_cast<std::size_t>(product(box.extents()) * field.element_bytes));
    copy_now(field, {values.data(), box.extents()}, field.bytes(box));
    return values;
}

/// Returns the slab's points that lie over this rank's cells.
Box<3> footing_of(FieldState const& field) {
    auto box = field.grid->own_points();
    for (int axis = 0; axis < 3 && !box.empty(); ++axis) {
        if (!spans(field.location, axis)) {
            box.lo[axis] = 0;
            box.hi[axis] = 1;
        }
    }
    return box;
}

class Reconciliation {
public:
    explicit Reconciliation(FieldState& field)
        : field_(field), box_(field.owned()), count_(product(box_.extents())), values_(download_slab(field)),
          votes_(static_cast<std::size_t>(2 * count_)) {}

    /// Returns a point that ranks have changed in different ways, if there is one. The field then stays as it is.
    std::optional<Vec<3>> run() {
        auto const footing = footing_of(field_);
        for (Index i = 0; i < count_; ++i) {
            if (auto const value = bits(values_, i); value != bits(writes_.agreed, i) && footing.contains(point(i))) {
                vote(i) = value;
                vote(count_ + i) = ~value;
            }
        }
        field_.grid->ranks->combine(votes_.data(), std::ssize(votes_), Transport::Merge::max);

        bool loses_writes = false;
        bool has_gaps = false;
        for (Index i = 0; i < count_; ++i) {
            bool const has_changed = (vote(i) | vote(count_ + i)) != 0;
            if (has_changed && vote(i) != ~vote(count_ + i))
                return point(i);
            std::uint64_t const result = has_changed ? vote(i) : bits(writes_.agreed, i);
            // A rank often clears all of the view before it fills its own part, and that loses nothing.
            loses_writes |= !has_changed && bits(values_, i) != result && bits(values_, i) != 0;
            has_gaps |= bits(values_, i) == 0 && result != 0;
            std::memcpy(values_.data() + i * field_.element_bytes, &result, width());
        }
        writes_.had_gaps |= on_any_rank(field_.grid->ranks, has_gaps);
        if (loses_writes)
            warn_once(field_,
                      {"rank ", field_.grid->ranks->rank, " has written points of \"", field_.name,
                       "\" that lie over other ranks' cells, and those ranks' values replace them; let each rank ",
                       "write its own part, or all write the whole"});
        store_held(field_, box_, values_.data());
        field_.mark_changed();
        writes_.agreed = std::move(values_);
        writes_.may_differ = field_.open_writers > 0;
        return std::nullopt;
    }

private:
    std::size_t width() const { return static_cast<std::size_t>(field_.element_bytes); }
    Vec<3> point(Index i) const { return box_.lo + unflatten(i, box_.extents()); }
    std::uint64_t& vote(Index i) { return votes_[static_cast<std::size_t>(i)]; }

    std::uint64_t bits(std::vector<std::byte> const& values, Index i) const {
        std::uint64_t word = 0;
        std::memcpy(&word, values.data() + i * field_.element_bytes, width());
        return word;
    }

    FieldState& field_;
    SlabWrites& writes_ = *writes_of(field_);
    Box<3> box_;
    Index count_;
    std::vector<std::byte> values_;
    /// This holds the bits of each point that this rank has changed, and then their complements. The maxima over all
    /// ranks tell whether any rank has changed a point, and whether those that have changed it agree.
    std::vector<std::uint64_t> votes_;
};

} // namespace

void before_slab_view(StageState const& stage, Argument const& argument) {
    auto& field = *argument.field;
    auto const& grid = *field.grid;
    if (!grid.ranks || spans_all(field.location) || (!argument.written && !writes_of(field)))
        return;
    auto& writes = field.attachments.provide<SlabWrites>();
    if (writes.had_gaps && !argument.offsets.empty() && (!argument.written || stage.name != writes.writer) &&
        grid.is_root())
        warn_once(field, {"\"", field.name, "\" is now whole on every rank, with the points that each has written; a ",
                          "program that adds up the ranks' copies must do so in the stage that writes them"});
    if (!argument.written)
        return;
    writes.writer = stage.name;
    writes.is_beside_others = grid.open_views > field.open_views;
    if (!std::exchange(writes.may_differ, true))
        writes.agreed = download_slab(field);
}

// If each rank sums its part of a column and the parts are equal, they look just like one value that all ranks have
// written. That cannot be detected, so this warns wherever it could happen.
void after_slab_view(Argument const& argument) {
    auto const& field = *argument.field;
    auto const& grid = *field.grid;
    if (!argument.written || !writes_of(field) || !grid.is_root() ||
        (!writes_of(field)->is_beside_others && grid.open_views == field.open_views))
        return;
    for (int axis = 0; axis < grid.dimensions; ++axis)
        if (grid.is_split(axis) && !spans(field.location, axis))
            warn_once(field,
                      {"\"", field.name, "\" is written beside other fields, but the split cuts the grid along ",
                       axis_name(axis), ", so each rank sees only a part of a column, and Suri does not add the parts ",
                       "up; unless the program does, use sum_into, or split with {.", axis_name(axis), " = 1}"});
}

namespace {

void reconcile_slab(FieldState& field, IfUnclear policy) {
    auto const& grid = *field.grid;
    if (!writes_of(field) || !writes_of(field)->may_differ)
        return;
    agree(*grid.ranks, join({"a use of ", describe_field(field), " after a write"}));
    together(grid.ranks, [&] {
        if (auto const point = Reconciliation(field).run(); point && policy == IfUnclear::fail)
            throw CommonError(join(
                {"ranks have written different values to point ", on_grid(grid, *point), " of \"", field.name,
                 "\", which lies over the cells of several; let one of them write it, or all write the same, or make ",
                 "the grid with a split that leaves whole columns on one rank, such as {.z = 1}"}));
    });
}

} // namespace

void reconcile_slabs(FieldState& field, IfUnclear policy) {
    if (!field.grid->ranks)
        return;
    for_wall_arguments(field, [](Argument const& argument) {
        if (argument.field)
            reconcile_slab(*argument.field, IfUnclear::fail);
    });
    reconcile_slab(field, policy);
}

} // namespace suri::detail
