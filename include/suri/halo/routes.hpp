// Which of a field's points travel between which ranks, so that some reads can be made.
#pragma once

#include <suri/analysis/stage_state.hpp>

namespace suri::detail {

/// Points that go to a peer or come from it, by this rank's indices. Those of a periodic image lie beyond the axis.
struct Segment {
    int peer;
    Box<3> box;
};

/// Both sides of a pair of ranks list its segments in the same order.
struct Routes {
    FieldState* field;
    std::vector<std::uint64_t> keys{}; ///< of the reaches, in order; the same on all ranks
    std::vector<Segment> sends{};
    std::vector<Segment> receives{};
    bool anchors_ghosts = false; ///< whether a ghost that is read follows from a point that is received
};

/// A segment is the hull of what is read of one image of one peer. Only ranks within reach are looked at.
Routes find_routes(FieldState& field, std::vector<AccessExtent> const& reaches);

} // namespace suri::detail
