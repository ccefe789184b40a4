// Reads a dimension's coordinates, and puts them in ascending order.
#pragma once

#include "cf.hpp"

namespace suri::detail::input {

/// Longitudes repeat after so many degrees.
inline constexpr double full_circle = 360;

enum class Trend : std::uint8_t { rising, falling, mixed };

struct CoordinateSummary {
    Trend trend = Trend::rising; ///< Missing and repeated coordinates do not affect the trend.
    bool has_gaps = false;
    double least = 0;
    double most = 0;

    /// GDAL labels a grid that has no projection as degrees east, even if it is in metres.
    bool could_be_longitudes() const {
        return least >= -2 * full_circle && most <= 2 * full_circle && most - least <= 1.25 * full_circle;
    }
};

/// Summarises the first `size` coordinates, without holding them all in memory.
CoordinateSummary summarise(Variable& coordinate, Index size);

struct Node {
    double position;
    Index index; ///< This is the node's index in the file.
};

/// Returns the first `size` coordinates in the file's order. Throws if one is missing, or if there are too many.
std::vector<Node> nodes_of(Variable& coordinate, Index size);

/// If the longitudes keep going one way round the globe, as 358, 359, 0, 1 do, this makes them ascend without a jump.
bool unwrap_longitudes(std::vector<Node>& nodes);

/// Nodes at one position keep their order.
void sort_nodes(std::vector<Node>& nodes);

/// Returns whether ascending longitudes go all round the globe, with a gap from last to first like the other gaps.
bool closes_circle(std::vector<Node> const& nodes);

} // namespace suri::detail::input
