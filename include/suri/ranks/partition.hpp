// Which rank owns which cells. Unless another code has chosen that, it is arithmetic, so no rank keeps a table of the
// others.
#pragma once

#include <suri/core/box.hpp>
#include <suri/ranks/transport.hpp>

#include <vector>

namespace suri::detail {

/// The ranks form a block, x fastest. A place in it is one coordinate for each axis.
struct Partition {
    struct Given {
        std::vector<Index> starts[3]; ///< of each part, and then the end
        std::vector<int> ranks;       ///< by the number of their place
        std::vector<Box<3>> boxes;    ///< by rank
    };

    Vec<3> cells;
    Vec<3> parts = Vec<3>::all(1);
    Shared<Given> given{};

    /// The first cell of a part. Suri's own differ by at most one cell, and the last is never the one that is empty.
    Index start(int axis, Index part) const;
    Index part_of(int axis, Index cell) const;

    Box<3> cells_of(Vec<3> const& place) const;
    Box<3> cells_of_rank(int rank) const;

    /// The indices of the points that belong to these cells: the last cell of an axis also has the face above it.
    Box<3> points_of(Box<3> const& box) const;

    Index number_of(Vec<3> const& place) const { return place[0] + parts[0] * (place[1] + parts[1] * place[2]); }
    int rank_at(Vec<3> const& place) const;
};

/// The one in which each rank has the box that it gives. All call it, and all throw unless the boxes tile the grid.
Partition adopt_partition(Shared<Transport> const& ranks, Vec<3> const& cells, int axes, Box<3> const& own);

/// The parts along each axis that leave fewest ranks empty, and then have the least halo. Of equals, it cuts the
/// slowest axes. Those of `given` that are not zero are kept; it throws if they cannot be.
Vec<3> choose_parts(Vec<3> const& cells, Vec<3> const& periodic, int ranks, Vec<3> const& given);

} // namespace suri::detail
