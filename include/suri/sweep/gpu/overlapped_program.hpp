// Several steps in one launch on a GPU, as plain data. A block loads its tile and a rim into shared memory, and marches
// along the last axis. Each call's results stay in a ring of planes there, and later calls follow a few planes behind.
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

    /// Its planes are a power of two, or none if nothing reads it.
    struct Ring {
        int start = 0; ///< in bytes
        int planes = 0;
    };

    /// The points from `first` to `last` are no ghosts.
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
        std::uint8_t reads = 0; ///< rings
        std::uint8_t writes = 0;
        bool is_partial = false; ///< whether points outside its region keep their values
        bool is_last = false;    ///< whether the result goes to memory
    };

    struct Call {
        int stage = 0;
        int step = 0;
        int lag = 0;   ///< in planes, behind the loads
        Place below{}; ///< what it computes around the block's tile
        Place above{};
        Slot by_slot[max_slots]{};
    };

    Field fields[max_fields]{};
    Ring rings[max_rings]{};
    Call calls[max_calls]{};
    int field_count = 0;
    int call_count = 0;

    Place tile{};
    Place below{}; ///< the rim that is loaded
    Place above{};
    int lag = 0;     ///< the largest
    Place section{}; ///< the extents of a plane
    int plane = 0;   ///< its points

    Place lo{}; ///< of the points that there are: any, on a periodic axis
    Place hi{};
    Place inner_lo{}; ///< of those that read no ghost, and lie in every output's region
    Place inner_hi{};
    Place periods{};
    Place wraps{}; ///< the periods of axes whose images are not stored
};

/// What is compiled from the stages of a step together.
struct OverlappedCode {
    /// Queues the blocks of `work`, whose first tile lies at the corner of `box`.
    void (*launch)(StageState const* const* stages, OverlappedProgram const&, WorkDiv<3> const& work,
                   Box<3> const& box) = nullptr;
    KernelProperties (*properties)(StageState const& first) = nullptr;
};

} // namespace suri::detail
