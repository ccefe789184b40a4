// Works out which points of a field must travel between which ranks, so that a stage can make its reads.
#pragma once

#include <suri/analysis/stage_state.hpp>

namespace suri::detail {

/// Holds points that go to a peer or come from it, in this rank's indices. The points of a periodic image lie beyond
/// the ends of the axis.
struct Segment {
    int peer;
    Box<3> box;
};

/// Two ranks list the segments between them in the same order.
struct Routes {
    FieldState* field;
    std::vector<std::uint64_t> keys{}; ///< These digests of the accesses are sorted, and are the same on all ranks.
    std::vector<Segment> sends{};
    std::vector<Segment> receives{};
    bool anchors_ghosts = false; ///< This says whether a ghost that is read follows from a point that is received.
};

/// Each segment is the hull of what is read of one periodic image of one peer. The search looks only at ranks that are
/// near enough to be read.
Routes find_routes(FieldState& field, std::vector<AccessExtent> const& accesses);

} // namespace suri::detail
