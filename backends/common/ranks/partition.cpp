#include <suri/core/error.hpp>
#include <suri/ranks/partition.hpp>

#include <algorithm>
#include <vector>

namespace suri::detail {

Box<3> Partition::cells_of(Vec<3> const& place) const {
    Box<3> box;
    for (int axis = 0; axis < 3; ++axis) {
        box.lo[axis] = start(axis, place[axis]);
        box.hi[axis] = start(axis, place[axis] + 1);
    }
    return box.empty() ? Box<3>{} : box;
}

Box<3> Partition::points_of(Box<3> const& box) const {
    auto points = box;
    for (int axis = 0; axis < 3 && !box.empty(); ++axis)
        points.hi[axis] += box.hi[axis] == cells[axis] ? 1 : 0;
    return points;
}

Vec<3> choose_parts(Vec<3> const& cells, Vec<3> const& periodic, int ranks, Vec<3> const& given) {
    std::vector<Index> divisors;
    for (Index divisor = 1; divisor * divisor <= ranks; ++divisor)
        if (ranks % divisor == 0)
            divisors.insert(divisors.end(), {divisor, ranks / divisor});
    std::ranges::sort(divisors);

    Vec<3> best;
    std::pair<Index, double> least; // empty ranks, then the area of all cuts
    for (Index const x : divisors) {
        for (Index const y : divisors) {
            if (ranks % (x * y) != 0)
                continue;
            Vec<3> const parts{x, y, ranks / (x * y)};
            auto const used = min(parts, max(cells, Vec<3>::all(1)));
            std::pair cost{ranks - product(used), 0.0};
            bool fits = true;
            for (int axis = 0; axis < 3; ++axis) {
                fits &= given[axis] == 0 || given[axis] == parts[axis];
                Index const cuts = used[axis] == 1 ? 0 : used[axis] - 1 + periodic[axis];
                cost.second +=
                    static_cast<double>(cuts) * static_cast<double>(cells[(axis + 1) % 3] * cells[(axis + 2) % 3]);
            }
            if (fits && (best[0] == 0 || cost < least)) {
                best = parts;
                least = cost;
            }
        }
    }
    if (best[0] == 0)
        fail({"make_grid: a split of ", given, " along x, y and z does not fit ", ranks,
              ranks == 1 ? " rank" : " ranks", "; the parts must multiply to that, and 0 lets Suri choose"});
    return best;
}

} // namespace suri::detail
