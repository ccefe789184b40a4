// A dimension's coordinates, in ascending order.
#pragma once

#include "cf.hpp"

namespace suri::detail::input {

/// Longitudes repeat after it.
inline constexpr double full_circle = 360;

enum class Trend : std::uint8_t { rising, falling, mixed };

struct Survey {
    Trend trend = Trend::rising; ///< to which missing and repeated coordinates add nothing
    bool has_gaps = false;
    double least = 0;
    double most = 0;

    /// GDAL labels a grid that has no projection as degrees east, even if it is in metres.
    bool could_be_longitudes() const {
        return least >= -2 * full_circle && most <= 2 * full_circle && most - least <= 1.25 * full_circle;
    }
};

/// Of the first `size` coordinates, which it does not hold in memory.
Survey survey(Variable& coordinate, Index size);

struct Node {
    double position;
    Index index; ///< in the file
};

/// The first `size` coordinates, in the file's order. It throws if one is missing, or if there are absurdly many.
std::vector<Node> nodes_of(Variable& coordinate, Index size);

/// If the longitudes keep going one way round the globe, as 358, 359, 0, 1 do, this makes them ascend without a jump.
bool unwrap_longitudes(std::vector<Node>& nodes);

/// Nodes at one position keep their order.
void sort_nodes(std::vector<Node>& nodes);

/// Whether ascending longitudes go all round the globe, so that the gap from the last to the first is like the others.
bool closes_circle(std::vector<Node> const& nodes);

} // namespace suri::detail::input
