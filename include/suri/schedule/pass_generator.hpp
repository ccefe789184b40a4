// What the planner knows of a GPU's fused kernel, which suri::jit generates. The kernel uses overlapped tiling with
// 2.5-D blocking: a block marches along the last axis, and in each round it takes one plane of its tile, with a
// redundant rim, through each stage of several steps.
#pragma once

#include <suri/core/box.hpp>
#include <suri/grid/halo_widths.hpp>
#include <suri/runtime/gpu_model.hpp>
#include <suri/schedule/tiles.hpp>

#include <vector>

namespace suri::detail {

/// The kernel has three forms of a round. In an inner round, the block meets no wall, no border of a region and no end
/// of a periodic axis. In a side round it meets them across the march. A general round also meets them along the march,
/// and serves sources and receivers.
enum class Round : std::uint8_t { inner, side, general };

/// Says what a thread of a fused kernel needs.
struct PassCost {
    Index registers = 0;
    Index spill_bytes = 0;
    double inner_instructions = 0; ///< These count one round of each form.
    double side_instructions = 0;
    double general_instructions = 0;
    bool is_compiled = false; ///< Otherwise the figures are estimates.
};

struct OverlappedTiling {
    /// Returns the points that the blocks may load in order to write `box`.
    Box<3> reach(Box<3> const& box) const { return intersection({box.lo - rim.below, box.hi + rim.above}, domain); }

    /// Returns the first point of the first block that writes `box`, with its rim. If a tile is a whole number of
    /// patches, they begin at multiples of their size.
    Vec<3> origin(Box<3> const& box) const;

    /// Returns how many blocks it takes to write `box`. A block at a wall needs no rim there, and writes more points.
    Vec<3> blocks(Box<3> const& box) const;

    int march_axis = 0;
    Vec<3> tile{};    ///< A block writes this many points.
    Vec<3> threads{}; ///< A block has these threads, which lie across the march.
    Vec<3> patch{};   ///< A thread computes this many neighbouring points of a plane.
    HaloWidths rim{};
    Box<3> domain{};                 ///< These points exist. A periodic axis has no bounds.
    Box<3> inner{};                  ///< A round is an inner one only if all of its points lie here.
    Index extra_rounds = 0;          ///< A block makes this many more rounds than it writes planes.
    Index planes_in_work = 0;        ///< A round works on planes that lie up to this far apart.
    std::vector<HaloWidths> needs{}; ///< This is the halo that is read of each of the plan's fields.
    Index shared_bytes = 0;

    // These counts are for one thread in one round.
    Index loaded_bytes = 0;
    Index stored_bytes = 0;
    Index shared_traffic = 0;
    Index double_operations = 0;
    Index estimated_registers = 0;
    PassCost cost{};
};

/// Holds what the calls of one pass find in the device's memory. The calls are numbered through all stages of all
/// steps.
struct FrozenValues {
    /// This table has a row for each call, which holds the `changing_scalars` as that call sees them.
    double const* scalars = nullptr;
    Index step = 0; ///< The pass begins with this step number.
    /// A source's call reads its row, and a receiver's call fills it. A source that adds nothing has a null row.
    std::vector<double*> rows{};
};

/// Makes the fused kernels of one plan.
class PassGenerator {
public:
    /// Plans a pass, and compiles nothing. The cost is an estimate unless `compile` has been called for the kernel.
    virtual OverlappedTiling tiling(stencil::Tiles const& tiles, GpuDescription const& gpu) = 0;

    /// Compiles the kernel for `gpu`, and reads its cost. Throws if that GPU's compiler is missing.
    virtual void compile(stencil::Tiles const& tiles, GpuDescription const& gpu) = 0;

    /// Makes the kernel ready to run on the plan's own device. If that throws, it has said why on the standard error.
    virtual void load(stencil::Tiles const& tiles) = 0;

    /// Queues the loaded kernel. It reads the fields' first buffers, and writes `box` of their second buffers.
    virtual void launch(stencil::Tiles const& tiles, Box<3> const& box, FrozenValues const& frozen) = 0;

protected:
    ~PassGenerator() = default;
};

} // namespace suri::detail
