// Derives a transfer's weights from the two grids' coordinates, and finds the ranks that hold what they weigh.
#include "transfer_plan.hpp"

#include <suri/grid/storage.hpp>

#include <algorithm>

namespace suri::detail::transfer {
namespace {

/// Gives the weights along one axis. They depend on the global index alone.
struct AxisPair {
    /// These return the coordinate of a face or a centre, as `AxisGeometry::place` does. Equal cells get a unit in
    /// which all places are integers, so that places which coincide compare equal.
    double source(Index entry) const { return from.places != nullptr ? from.place(entry) : scaled(entry, to.cells); }
    double target(Index entry) const { return to.places != nullptr ? to.place(entry) : scaled(entry, from.cells); }
    static double scaled(Index entry, Index unit) { return static_cast<double>(entry) * static_cast<double>(unit); }

    Index entry_of(Index point) const { return 2 * point + (on_faces ? 0 : 1); }

    /// Returns the last point of the source that lies at or below `x`, once it is moved by so many half cells.
    Index last_below(double x, Index guess, Index half_cells) const {
        while (source(entry_of(guess) + half_cells) > x)
            --guess;
        while (source(entry_of(guess + 1) + half_cells) <= x)
            ++guess;
        return guess;
    }

    Weights operator()(Index point) const {
        if (!varies || to.cells == from.cells)
            return {point, 1, {1}};
        return to.cells < from.cells ? mean_at(point) : line_at(point);
    }

    /// A point's volume reaches half a cell each way, and ends at a wall.
    Weights mean_at(Index point) const {
        Index const entry = entry_of(point);
        double const lo = target(to.period > 0 ? entry - 1 : greater(entry - 1, 0));
        double const hi = target(to.period > 0 ? entry + 1 : lesser(entry + 1, 2 * to.cells));
        Weights weights{last_below(lo, 2 * point, -1)};
        for (double start = lo; start < hi && weights.count < Weights::capacity; ++weights.count) {
            double const end = lesser(source(entry_of(weights.first + weights.count) + 1), hi);
            weights.of[weights.count] = (end - start) / (hi - lo);
            start = end;
        }
        return weights;
    }

    Weights line_at(Index point) const {
        double const x = target(entry_of(point));
        Index const first = last_below(x, point / 2, 0);
        double const lo = source(entry_of(first));
        double const part = (x - lo) / (source(entry_of(first + 1)) - lo);
        return {first, part == 0 ? 1 : 2, {1 - part, part}};
    }

    Index begin_of(Index point) const { return (*this)(point).first; }
    Index end_of(Index point) const { return begin_of(point) + (*this)(point).count; }

    AxisGeometry to;
    AxisGeometry from;
    bool on_faces;
    bool varies;
};

class TransferPlanner {
public:
    TransferPlanner(TransferPlan& plan, FieldState const& to, FieldState const& from)
        : plan_(plan), to_(to), from_(from), grid_(*from.grid) {
        for (int axis = 0; axis < 3; ++axis)
            axes_[axis] = {to.grid->geometry[axis], grid_.geometry[axis], staggered(to.location, axis),
                           spans(to.location, axis)};
    }

    void run() {
        plan_.source_offsets.hi = Vec<3>::all(1);
        if (plan_.written.empty())
            return;
        auto const read = read_by(plan_.written);
        for (int axis = 0; axis < 3; ++axis) {
            if (!grid_.axes[axis].periodic) {
                plan_.source_offsets.lo[axis] -= read.lo[axis] < 0 ? 1 : 0;
                plan_.source_offsets.hi[axis] += read.hi[axis] > from_.points()[axis] ? 1 : 0;
            }
        }
        plan_.own = written_by(rank_);
        plan_.core = core_of(rank_);
        for (int axis = 0; axis < 3 && !plan_.own.empty(); ++axis) {
            std::vector<Weights> table;
            for (Index point = plan_.own.lo[axis]; point < plan_.own.hi[axis]; ++point)
                table.push_back(axes_[axis](point));
            plan_.tables[axis] = copy_to_device(grid_, table, "the weights for", to_.name);
        }
        for (auto const& box : borders_of(rank_))
            add_border(box);
        for (int peer = 0; peer < ranks_; ++peer)
            for (auto const& box : peer == rank_ ? std::vector<Box<3>>() : borders_of(peer))
                for (auto const& [part, shift] : parts_from(rank_, read_by(box)))
                    plan_.sends.push_back({peer, moved_by(part, 0 - shift)});
    }

private:
    static Box<3> held_by(FieldState const& field, int rank) {
        auto const& partition = field.grid->partition;
        return spans_all(field.location)
                   ? intersection(field.all_points(), partition.points_of(partition.cells_of_rank(rank)))
                   : field.all_points();
    }

    Box<3> written_by(int rank) const { return intersection(plan_.written, held_by(to_, rank)); }

    /// A rank at a wall also supplies the ghosts beyond it.
    Box<3> supplied_by(int rank) const {
        auto box = held_by(from_, rank);
        for (int axis = 0; axis < 3 && !box.empty(); ++axis) {
            box.lo[axis] += box.lo[axis] == 0 ? plan_.source_offsets.lo[axis] : 0;
            box.hi[axis] += box.hi[axis] == from_.points()[axis] ? plan_.source_offsets.hi[axis] - 1 : 0;
        }
        return box;
    }

    Box<3> read_by(Box<3> box) const {
        for (int axis = 0; axis < 3; ++axis) {
            box.lo[axis] = axes_[axis].begin_of(box.lo[axis]);
            box.hi[axis] = axes_[axis].end_of(box.hi[axis] - 1);
        }
        return box;
    }

    Box<3> core_of(int rank) const {
        auto const supplied = supplied_by(rank);
        auto core = written_by(rank);
        for (int axis = 0; axis < 3; ++axis) {
            while (!core.empty() && axes_[axis].begin_of(core.lo[axis]) < supplied.lo[axis])
                ++core.lo[axis];
            while (!core.empty() && axes_[axis].end_of(core.hi[axis] - 1) > supplied.hi[axis])
                --core.hi[axis];
        }
        return core.empty() ? Box<3>{} : core;
    }

    std::vector<Box<3>> borders_of(int rank) const { return boxes_around(written_by(rank), core_of(rank)); }

    /// Returns the parts of `read` that a rank supplies, each with the shift of its periodic image.
    std::vector<std::pair<Box<3>, Vec<3>>> parts_from(int rank, Box<3> const& read) const {
        Vec<3> periods;
        for (int axis = 0; axis < 3; ++axis)
            periods[axis] = axes_[axis].varies ? axes_[axis].from.period : 0;
        auto const reach = min(periods, Vec<3>::all(1));
        auto const supplied = supplied_by(rank);
        std::vector<std::pair<Box<3>, Vec<3>>> parts;
        Vec<3> image;
        do {
            auto const shift = (image - reach) * periods;
            if (auto const part = intersection(read, moved_by(supplied, shift)); !part.empty())
                parts.emplace_back(part, shift);
        } while (advance(image, 2 * reach + 1));
        return parts;
    }

    void add_border(Box<3> const& box) {
        auto const read = read_by(box);
        auto const extents = read.extents();
        Border border{box, {{}, from_.name, from_.location, from_.type, from_.element_bytes}};
        border.copy.layout.pitches = {1, extents[0], extents[0] * extents[1]};
        border.copy.layout.origin = -dot(read.lo, border.copy.layout.pitches);
        border.copy.buffers[0] =
            allocate_zeroed(grid_, round_up(product(extents) * from_.element_bytes, 8), "a border of", from_.name);
        border.own_parts = parts_from(rank_, read);
        for (int peer = 0; peer < ranks_; ++peer)
            if (peer != rank_)
                for (auto const& part : parts_from(peer, read))
                    border.receives.push_back({peer, part.first});
        plan_.borders.push_back(border);
    }

    TransferPlan& plan_;
    FieldState const& to_;
    FieldState const& from_;
    GridState const& grid_;
    AxisPair axes_[3]{};
    int rank_ = grid_.ranks ? grid_.ranks->rank : 0;
    int ranks_ = grid_.ranks && spans_all(from_.location) ? grid_.ranks->count : 0; ///< Profiles never travel.
};

struct KeptPlans : std::vector<Shared<TransferPlan>> {
    static constexpr std::string_view attachment_name = "transfer plans";
    static constexpr std::size_t most = 64; ///< A region that moves would otherwise add plans without end.
};

} // namespace

Shared<TransferPlan> plan_transfer(bool restricts, FieldState const& to, FieldState const& from,
                                   Box<3> const& written) {
    auto& kept = (restricts ? to : from).grid->attachments.provide<KeptPlans>();
    for (auto const& plan : kept)
        if (plan->restricts == restricts && plan->location == to.location && plan->source_type == from.type &&
            plan->written == written)
            return plan;
    Shared<TransferPlan> const plan(std::in_place, restricts, to.location, from.type, written);
    TransferPlanner(*plan, to, from).run();
    if (kept.size() == KeptPlans::most)
        kept.erase(kept.begin());
    return kept.emplace_back(plan);
}

} // namespace suri::detail::transfer
