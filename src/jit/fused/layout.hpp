// The second step towards a GPU's fused kernel: where a block keeps each value of a pass.
//
// A thread computes a patch of neighbouring points in each plane. It keeps its own points of the last few planes in
// registers. Only the planes of which other threads read something are published, in a ring in shared memory. A value's
// age counts the rounds since it was computed.
#pragma once

#include "pass.hpp"

#include <map>
#include <set>

namespace suri::detail::jit {

/// Says where a point of a value lies, seen from a thread.
struct Holder {
    Index age;
    Index element; ///< This is the point's place in its thread's patch.
    Index thread;  ///< This leads from the reading thread to the one that holds the point.
};

/// Some planes in shared memory, of which each round takes the next.
struct Ring {
    Index planes = 0;
    Index start = 0; ///< In each plane of all rings of this length, the first thread's first element is at this byte.
};

struct ValueLayout {
    Index oldest = 0; ///< A thread keeps the ages up to this one in registers.
    /// A thread writes these elements into the ring when they have this age.
    std::set<Index> published{};
    Index published_age = 0;
    Ring ring{};
    /// A load begins this many rounds early. It arrives in `arrivals`, or in a register if that ring has no planes.
    Index ahead = 0;
    Ring arrivals{};
};

/// Returns how many points a block writes along one of the grid's axes.
Index tile_along(GridState const& grid, stencil::Tiles const& tiles, int axis);

struct PassLayout {
    PassLayout(Pass const& of, stencil::Tiles const& tiles, GpuDescription const& gpu);

    /// Finds what a call with this lag reads at `offset` from one element of its thread's patch.
    Holder locate(ValueId value, Index lag, Vec<3> const& offset, Index element) const;

    /// Says whether this element of a patch can ever lie at the points of the case.
    bool can_meet(WallCase const& near_wall, Index element) const;

    Index elements() const { return product(tiling.patch); }

    Pass const& pass;
    int patch_axis;
    OverlappedTiling tiling;
    Table<ValueLayout, ValueId> values;
    /// The rings of one length lie together. This gives the first byte and the bytes of a plane for each length.
    std::map<Index, std::pair<Index, Index>> ring_groups;
    Index first_round = 0; ///< A block's front begins this far from the first plane that the block writes.
    Index ahead = 0;       ///< No load begins more rounds early.
};

} // namespace suri::detail::jit
