// Finds the sums, products and extrema whose partial results serve nothing else, so that their order is free.
#pragma once

#include "parts.hpp"

namespace suri_simd {

/// Gives each node of the part the last node of the reduction that it belongs to, which may be the node itself.
Large<Node> find_reductions(Program const& program, Graph const& graph, Part part);

} // namespace suri_simd
