// Finds routes without communication: each rank works out what it reads of its neighbours, and what they read of it.
#include <suri/boundary/ghosts.hpp>
#include <suri/halo/routes.hpp>
#include <suri/ranks/collective.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

/// The indices from `lo` below `hi` are those of one part's own points, plus `shift`.
struct Stretch {
    Index part;
    Index shift;
    Index lo;
    Index hi;
};

/// Cuts a range of indices where its owner changes.
void cut_by_owner(GridState const& grid, int axis, Index lo, Index hi, std::vector<Stretch>& stretches) {
    auto const& partition = grid.partition;
    Index const cells = partition.cells[axis];
    bool const periodic = grid.axes[axis].periodic;
    stretches.clear();
    while (lo < hi) {
        Index const shift = lo - grid.geometry[axis].wrapped(lo);
        Index const part = partition.part_of(axis, lesser(lo - shift, cells - 1));
        Index const end = !periodic && part + 1 == partition.parts[axis] ? hi : partition.start(axis, part + 1) + shift;
        stretches.push_back({part, shift, lo, lesser(end, hi)});
        lo = end;
    }
}

/// Works out what the rank at a given place reads of other ranks.
class Needs {
public:
    struct Image {
        int owner;
        Vec<3> shift;
        Box<3> box;
    };

    Needs(FieldState const& field, std::vector<AccessExtent> const& accesses, Vec<3> const& place)
        : field_(field), grid_(*field.grid), rank_(grid_.partition.rank_at(place)) {
        auto const own = grid_.partition.points_of(grid_.partition.cells_of(place));
        for (auto const& access : accesses)
            if (auto const touched = access.from(own); !touched.empty())
                add(touched);
    }

    std::vector<Image> images;
    bool anchors_ghosts = false;

private:
    /// Replaces a range by the hull of its owned points and of its ghosts' anchors. Returns whether the range had
    /// ghosts.
    bool to_anchors(int axis, Index& lo, Index& hi) const {
        bool const periodic = grid_.axes[axis].periodic;
        if ((lo >= owned_.lo[axis] && hi <= owned_.hi[axis]) || (periodic && grid_.is_split(axis)))
            return false;
        if (periodic) {
            lo = 0;
            hi = owned_.hi[axis];
            return true;
        }
        auto const along = global_axis(field_, axis);
        Index const ends[] = {lo, hi - 1, std::clamp(along.first, lo, hi - 1), std::clamp(along.last - 1, lo, hi - 1)};
        lo = along.last;
        hi = along.first;
        for (Index const end : ends) {
            lo = lesser(lo, along.anchor(end) - (along.terms(end) - 1));
            hi = greater(hi, along.anchor(end) + 1);
        }
        return true;
    }

    void add(Box<3> box) {
        bool has_ghosts = false;
        for (int axis = 0; axis < 3; ++axis) {
            has_ghosts |= to_anchors(axis, box.lo[axis], box.hi[axis]);
            cut_by_owner(grid_, axis, box.lo[axis], box.hi[axis], stretches_[axis]);
        }
        for (auto const& z : stretches_[2]) {
            for (auto const& y : stretches_[1]) {
                for (auto const& x : stretches_[0]) {
                    Image const image{grid_.partition.rank_at({x.part, y.part, z.part}),
                                      {x.shift, y.shift, z.shift},
                                      {{x.lo, y.lo, z.lo}, {x.hi, y.hi, z.hi}}};
                    if (image.owner != rank_ || image.shift != Vec<3>{}) {
                        merge(image);
                        anchors_ghosts |= has_ghosts;
                    }
                }
            }
        }
    }

    void merge(Image const& image) {
        auto const same = std::ranges::find_if(
            images, [&](Image const& other) { return other.owner == image.owner && other.shift == image.shift; });
        if (same == images.end())
            images.push_back(image);
        else
            same->box = hull(same->box, image.box);
    }

    FieldState const& field_;
    GridState const& grid_;
    int rank_;
    Box<3> owned_ = field_.owned();
    std::vector<Stretch> stretches_[3];
};

/// Returns the parts of an axis that lie within `distance` cells of this rank's part.
std::vector<Index> parts_near(GridState const& grid, int axis, Index distance) {
    Index lo = grid.own_cells.lo[axis] - distance;
    Index hi = grid.own_cells.hi[axis] + distance;
    if (!grid.axes[axis].periodic) {
        lo = greater(lo, 0);
        hi = lesser(hi, grid.axes[axis].cells);
    }
    std::vector<Stretch> stretches;
    cut_by_owner(grid, axis, lo, hi, stretches);
    std::vector<Index> parts;
    for (auto const& stretch : stretches)
        if (std::ranges::count(parts, stretch.part) == 0)
            parts.push_back(stretch.part);
    return parts;
}

} // namespace

Routes find_routes(FieldState& field, std::vector<AccessExtent> const& accesses) {
    auto const& grid = *field.grid;
    Routes routes{&field};
    Vec<3> distance;
    for (auto const& access : accesses) {
        routes.keys.push_back(digest(&access, sizeof access));
        // A wall face's anchor lies one point further away.
        distance = max(distance, max(access.depth(), field.fitted_points()) + 1);
    }
    std::ranges::sort(routes.keys);
    if (grid.own_cells.empty())
        return routes;

    Needs const own(field, accesses, grid.place);
    routes.anchors_ghosts = own.anchors_ghosts;
    for (auto const& image : own.images)
        routes.receives.push_back({image.owner, image.box});

    auto const xs = parts_near(grid, 0, distance[0]);
    auto const ys = parts_near(grid, 1, distance[1]);
    for (Index const z : parts_near(grid, 2, distance[2])) {
        for (Index const y : ys) {
            for (Index const x : xs) {
                Needs const theirs(field, accesses, {x, y, z});
                for (auto const& [owner, shift, box] : theirs.images)
                    if (owner == grid.ranks->rank)
                        routes.sends.push_back({grid.partition.rank_at({x, y, z}), {box.lo - shift, box.hi - shift}});
            }
        }
    }
    return routes;
}

} // namespace suri::detail
