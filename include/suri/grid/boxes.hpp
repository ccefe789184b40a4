#pragma once

#include <suri/core/box.hpp>

#include <vector>

namespace suri::detail {

/// `box` without `hole`, as at most six boxes, none of them empty.
std::vector<Box<3>> boxes_around(Box<3> box, Box<3> const& hole);

/// Cuts a box into pieces of at most 2^20 points, and calls `use` with each, in the order of its points.
void for_pieces(Box<3> const& box, auto const& use) {
    constexpr Index piece_points = Index{1} << 20;
    if (box.empty())
        return;
    auto piece = Vec<3>::all(1);
    for (int axis = 0; axis < 3; ++axis)
        piece[axis] = lesser(box.extents()[axis], piece_points / product(piece));
    Vec<3> at;
    do
        use(Box<3>{box.lo + at * piece, min(box.lo + at * piece + piece, box.hi)});
    while (advance(at, ceil_div(box.extents(), piece)));
}

} // namespace suri::detail
