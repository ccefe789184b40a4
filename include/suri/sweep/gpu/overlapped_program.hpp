// Describes several steps in one launch on a GPU, as plain data. This is overlapped tiling with 2.5-D blocking: a block
// loads its tile and a redundant halo into shared memory, plane by plane along the last axis. Each call's results stay
// in a ring of planes there, and later calls follow a few planes behind.
#pragma once

#include <suri/analysis/stage_state.hpp>
#include <suri/boundary/ghost_rule.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail {

struct OverlappedProgram {
    static constexpr int max_threads = 512;
    static constexpr int max_stages = 3;
    static constexpr int max_slots = 12;
    static constexpr int max_fields = 6;
    static constexpr int max_calls = 12;
    static constexpr int max_rings = 32;

    using Place = Vec<3, int>;

    /// The number of planes is a power of two, or zero if nothing reads the ring.
    struct Ring {
        int start = 0; ///< This offset counts bytes.
        int planes = 0;
    };

    /// The points from `first` below `last` are owned, and all others are ghosts.
    struct Axis {
        int first = 0;
        int last = 0;
        GhostRule<int> sides[2];
    };

    struct Field {
        Axis axes[3];
        void const* from = nullptr;
        void* to = nullptr;
        Index pitches[2]{};
        ElementType type{};
        std::uint8_t ring = 0;
    };

    struct Slot {
        std::uint8_t field = 0;
        std::uint8_t reads = 0; ///< This and `writes` are the numbers of rings.
        std::uint8_t writes = 0;
        bool is_partial = false; ///< Points outside the slot's region then keep their values.
        bool is_last = false;    ///< The result then goes to global memory.
    };

    struct Call {
        int stage = 0;
        int step = 0;
        int lag = 0;   ///< The call keeps this many planes behind the loads.
        Place below{}; ///< The call computes this far around the block's tile.
        Place above{};
        Slot by_slot[max_slots]{};
    };

    Field fields[max_fields]{};
    Ring rings[max_rings]{};
    Call calls[max_calls]{};
    int field_count = 0;
    int call_count = 0;

    Place tile{};
    Place below{}; ///< The block loads this redundant halo around its tile.
    Place above{};
    int lag = 0;     ///< This is the largest lag of any call.
    Place section{}; ///< These are the extents of a plane.
    int plane = 0;   ///< A plane has this many points.

    Place lo{}; ///< These bound the points that exist. A periodic axis has no bounds.
    Place hi{};
    Place inner_lo{}; ///< These bound the points that read no ghost and lie in every output's region.
    Place inner_hi{};
    Place periods{};
    Place wraps{}; ///< These are the periods of the axes whose periodic images are not stored.
};

/// Holds the code that is compiled from all stages of a step together.
struct OverlappedCode {
    /// Queues the blocks of `work`, whose first tile lies at the corner of `box`.
    void (*launch)(StageState const* const* stages, OverlappedProgram const&, WorkDiv<3> const& work,
                   Box<3> const& box) = nullptr;
    KernelProperties (*properties)(StageState const& first) = nullptr;
};

} // namespace suri::detail
