// Computes the cells of each rank, and chooses how to split a grid.
#include <suri/core/error.hpp>
#include <suri/ranks/partition.hpp>

#include <algorithm>
#include <vector>

namespace suri::detail {

Index Partition::start(int axis, Index part) const {
    return given ? given->starts[axis][static_cast<std::size_t>(part)]
                 : static_cast<Index>(__int128_t{cells[axis]} * part / parts[axis]);
}

Index Partition::part_of(int axis, Index cell) const {
    return given ? std::ranges::upper_bound(given->starts[axis], cell) - given->starts[axis].begin() - 1
                 : static_cast<Index>((__int128_t{cell + 1} * parts[axis] - 1) / cells[axis]);
}

int Partition::rank_at(Vec<3> const& place) const {
    return given ? given->ranks[static_cast<std::size_t>(number_of(place))] : static_cast<int>(number_of(place));
}

Box<3> Partition::cells_of_rank(int rank) const {
    return given ? given->boxes[static_cast<std::size_t>(rank)] : cells_of(unflatten(Index{rank}, parts));
}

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
    std::pair<Index, double> least; // The cost is the number of empty ranks, and then the area of all cuts.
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
