// Arithmetic on boxes of grid points.
#pragma once

#include <suri/core/box.hpp>

#include <vector>

namespace suri::detail {

/// Returns the points of `box` that lie outside `hole`, as at most six boxes, none of them empty.
std::vector<Box<3>> boxes_around(Box<3> box, Box<3> const& hole);

/// Takes the points of `hole` out of a list of boxes.
void remove_box(std::vector<Box<3>>& boxes, Box<3> const& hole);

inline Box<3> moved_by(Box<3> const& box, Vec<3> const& shift) {
    return {box.lo + shift, box.hi + shift};
}

/// Returns the points that lie at any of the offsets from any point of the box.
inline Box<3> spread_by(Box<3> const& box, Box<3> const& offsets) {
    return {box.lo + offsets.lo, box.hi + offsets.hi - 1};
}

/// The axes that the box lacks get one point.
template <int N>
Box<3> on_three_axes(Box<N> const& box) {
    return {with_rank<3>(box.lo, 0), with_rank<3>(box.hi, 1)};
}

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
