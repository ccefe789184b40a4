// Which rank owns which cells. All of it is arithmetic, so no rank keeps a table of the others.
#pragma once

#include <suri/core/box.hpp>

namespace suri::detail {

/// The ranks form a block, x fastest. A place in it is one coordinate for each axis.
struct Partition {
    Vec<3> cells;
    Vec<3> parts = Vec<3>::all(1);

    /// The first cell of a part. Parts differ by at most one cell, and the last is never the one that is empty.
    Index start(int axis, Index part) const { return static_cast<Index>(__int128_t{cells[axis]} * part / parts[axis]); }

    Index part_of(int axis, Index cell) const {
        return static_cast<Index>((__int128_t{cell + 1} * parts[axis] - 1) / cells[axis]);
    }

    Box<3> cells_of(Vec<3> const& place) const;

    /// The indices of the points that belong to these cells: the last cell of an axis also has the face above it.
    Box<3> points_of(Box<3> const& box) const;

    int rank_at(Vec<3> const& place) const {
        return static_cast<int>(place[0] + parts[0] * (place[1] + parts[1] * place[2]));
    }
};

/// The parts along each axis that leave fewest ranks empty, and then have the least halo. Of equals, it cuts the
/// slowest axes. Those of `given` that are not zero are kept; it throws if they cannot be.
Vec<3> choose_parts(Vec<3> const& cells, Vec<3> const& periodic, int ranks, Vec<3> const& given);

} // namespace suri::detail
