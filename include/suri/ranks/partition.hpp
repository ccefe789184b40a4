// Says which rank owns which cells. Unless another code has chosen the split, the answers are computed, so that no rank
// keeps a table of the others.
#pragma once

#include <suri/core/box.hpp>
#include <suri/ranks/transport.hpp>

#include <vector>

namespace suri::detail {

/// The ranks form a block, numbered with x fastest. A place in that block has one coordinate for each axis.
struct Partition {
    struct Given {
        std::vector<Index> starts[3]; ///< These are the first cell of each part, and then the end of the axis.
        std::vector<int> ranks;       ///< The index is the number of a place.
        std::vector<Box<3>> boxes;    ///< The index is a rank.
    };

    Vec<3> cells;
    Vec<3> parts = Vec<3>::all(1);
    Shared<Given> given{};

    /// Returns the first cell of a part. The parts that Suri chooses differ by at most one cell, and the last part is
    /// never the one that is empty.
    Index start(int axis, Index part) const;
    Index part_of(int axis, Index cell) const;

    Box<3> cells_of(Vec<3> const& place) const;
    Box<3> cells_of_rank(int rank) const;

    /// Returns the indices of the points that belong to these cells. The last cell of an axis also has the face above
    /// it.
    Box<3> points_of(Box<3> const& box) const;

    Index number_of(Vec<3> const& place) const { return place[0] + parts[0] * (place[1] + parts[1] * place[2]); }
    int rank_at(Vec<3> const& place) const;
};

/// Returns the partition in which each rank has the box that it gives. All ranks call it, and all throw unless the
/// boxes tile the grid.
Partition adopt_partition(Shared<Transport> const& ranks, Vec<3> const& cells, int axes, Box<3> const& own);

/// Chooses the number of parts along each axis, first for the fewest empty ranks and then for the least halo. In a tie,
/// it cuts the slowest axes. It keeps the entries of `given` that are not zero, and throws if it cannot.
Vec<3> choose_parts(Vec<3> const& cells, Vec<3> const& periodic, int ranks, Vec<3> const& given);

} // namespace suri::detail
