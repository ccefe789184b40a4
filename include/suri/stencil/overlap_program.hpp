// Several steps in one launch on a GPU, as plain data. A block loads its tile and a rim into shared memory, and marches
// along the last axis. Each call's results stay in a ring of planes there, and later calls follow a few planes behind.
#pragma once

#include <suri/grid/element.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail {

struct GhostAxis;
struct StageState;

struct OverlapProgram {
    static constexpr int max_threads = 512;
    static constexpr int max_stages = 3;
    static constexpr int max_slots = 12;
    static constexpr int max_fields = 8;
    static constexpr int max_calls = 12;
    static constexpr int max_rings = 32;

    using Place = Vec<3, int>;

    /// Its planes are a power of two, or none if nothing reads it.
    struct Ring {
        int start = 0; ///< in bytes
        int planes = 0;
    };

    struct Field {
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
        Slot slots[max_slots]{};
    };

    Field fields[max_fields]{};
    Ring rings[max_rings]{};
    Call calls[max_calls]{};
    int field_count = 0;
    int call_count = 0;

    Place tile{};
    Place below{}; ///< the rim that is loaded
    Place above{};
    int lag = 0; ///< the largest
    int row = 0; ///< the points in a ring's row and plane
    int plane = 0;

    Place lo{}; ///< of the points that there are: any, on a periodic axis
    Place hi{};
    Place inner_lo{}; ///< of those that read no ghost
    Place inner_hi{};
    Place periods{};
    Place wraps{};                   ///< the periods of axes whose images are not stored
    GhostAxis const* axes = nullptr; ///< three for each field, on the device
};

/// What is compiled from the stages of a step together.
struct OverlapCode {
    /// Queues the blocks of `work`, whose first tile lies at the corner of `box`.
    void (*launch)(StageState const* const* stages, OverlapProgram const&, WorkDiv<3> const& work,
                   Box<3> const& box) = nullptr;
    KernelProperties (*properties)(StageState const& first) = nullptr;
};

} // namespace suri::detail
