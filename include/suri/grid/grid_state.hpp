// A grid as plain data, for the code that is compiled once.
#pragma once

#include <suri/grid/attachments.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/grid/geometry.hpp>
#include <suri/grid/stretched.hpp>
#include <suri/memory/allocation.hpp>
#include <suri/memory/fill.hpp>
#include <suri/ranks/partition.hpp>
#include <suri/ranks/ranks.hpp>

namespace suri::detail {

/// Gives access to a grid's queue from host code that is compiled once, and not for each backend.
class AnyQueue {
public:
    virtual Shape shape() const = 0;
    virtual Heap heap() const = 0;
    /// The threads that will sweep the memory zero it, which places its pages on their NUMA nodes.
    virtual void zero(View<std::uint64_t> const& words) const = 0;
    virtual void copy(Transfer const& transfer) const = 0;
    virtual void wait() const = 0;
    virtual backend::QueueModel& model() const = 0;
    /// Returns a second queue of the device, so that copies can run at the same time as the first queue's kernels.
    virtual backend::QueueModel& transfers() const = 0;

protected:
    ~AnyQueue() = default;
};

template <Backend Acc>
class QueueOf final : public AnyQueue {
public:
    explicit QueueOf(Device<Acc> const& device) : queue(device) {}

    Shape shape() const override { return Acc::shape; }
    Heap heap() const override { return Heap(queue.device()); }
    void zero(View<std::uint64_t> const& words) const override { fill(queue, words, 0); }
    void copy(Transfer const& transfer) const override { queue.model().copy(transfer); }
    void wait() const override { suri::wait(queue); }
    backend::QueueModel& model() const override { return queue.model(); }

    backend::QueueModel& transfers() const override {
        if (!transfers_)
            transfers_ = Shared<Queue<Acc>>(std::in_place, queue.device());
        return transfers_->model();
    }

    Queue<Acc> queue;

private:
    mutable Shared<Queue<Acc>> transfers_;
};

struct Wrapped;

/// Counts the layers around a rank's points that are really read or written. A halo may be wider, since a sweep also
/// makes loads that go unused.
struct GhostWidths {
    Vec<3> ghosts;
    Vec<3> above_cells; ///< A field with a face on the high wall needs this many layers above its cells.

    bool operator==(GhostWidths const&) const = default;
};

inline GhostWidths wider(GhostWidths const& a, GhostWidths const& b) {
    return {max(a.ghosts, b.ghosts), max(a.above_cells, b.above_cells)};
}

/// Describes the shape of a caller's array. All fields that span all axes and have the array's element size take this
/// shape, so that sweeps can work on the array in place.
struct Pattern {
    Vec<3> pitches; ///< These are zero if there is no pattern.
    Vec<3> ghosts;
};

/// Describes the fields that exist only in one box. They all share this, and so have the same layout.
struct Support {
    Box<3> points; ///< Along a periodic axis, this is the entire axis.
    Box<3> window; ///< Sweeps load from this box, which grows as stages are made. It is zero beyond `points`.
};

/// Everything below the public handles has three axes. The axes beyond `dimensions` have one cell and no halo.
struct GridState {
    Shared<AnyQueue> queue;
    int dimensions;
    stencil::Axis axes[3];
    /// The grid's fields have this halo when a step runs. All share it, so a sweep keeps one set of pitches in
    /// registers.
    Vec<3> halo;
    Geometry geometry{};
    Places places[3]{};                       ///< `geometry` points to these.
    Shared<Allocation> places_on_device[3]{}; ///< Only a GPU has these copies.
    std::vector<Shared<Support>> supports{};

    Index step = 0;               ///< This counts the steps that the grid has finished.
    Index loop_steps = -1;        ///< This counts the steps that run loops have made, and is -1 until a loop begins.
    Index step_after_loop = 0;    ///< This was the value of `step` when the last run loop ended.
    int runs = 0;                 ///< This counts the runs in progress, since an opaque stage may start another run.
    int open_views = 0;           ///< This counts the open views of all fields.
    Shared<Allocation> scalars{}; ///< The scalars and the accumulators are allocated when they are first needed.
    Shared<Allocation> accumulators{};   ///< A GPU's reductions accumulate here. The memory is zero between stages.
    Shared<Allocation> totals{};         ///< On several ranks, they are handed to the host in this pinned memory.
    Shared<Allocation> frozen_scalars{}; ///< A GPU's fused steps keep their copies of scalars here.
    Index frozen_bytes = 0;

    /// This counts the writes to any field or scalar. A run loop uses it to tell whether a restart is complete.
    Index writes = 0;
    Attachments attachments{};

    /// Every rank uses global indices. The transport is null in a lone process.
    Shared<Transport> ranks{};
    Partition partition{};
    Vec<3> place{};
    Box<3> own_cells{};
    Shared<Allocation> messages{}; ///< This buffer lies on the device.
    /// This buffer lies in pinned memory, and exists if the transport cannot address the device's memory.
    Shared<Allocation> staged_messages{};
    Index message_bytes = 0;

    std::vector<Wrapped*> wrapped{};
    int wraps = 0;              ///< This counts the arrays that have been wrapped so far.
    Pattern patterns[3]{};      ///< The index is the element's size in bytes, divided by four.
    GhostWidths ghost_widths{}; ///< These are the widest that any step has needed.

    /// Compiled code asks here whether it works on a GPU, and templates ask `Acc::shape`.
    bool is_gpu() const { return queue->shape() == Shape::gpu; }

    bool is_root() const { return !ranks || ranks->rank == 0; }
    bool is_stretched(int axis) const { return bool{places[axis]}; }
    bool is_split(int axis) const { return partition.parts[axis] > 1; }
    Box<3> own_points() const { return partition.points_of(own_cells); }
    Vec<3> cells() const { return {axes[0].cells, axes[1].cells, axes[2].cells}; }
};

/// Suri chooses each of the `parts` that is zero. If there is an `own` box of cells, the ranks' boxes give the parts
/// instead.
Shared<GridState> make_grid_state(Shared<AnyQueue> const& queue, Shared<Transport> const& ranks, Vec<3> const& parts,
                                  std::initializer_list<AxisLayout> axes, Box<3> const* own = nullptr);

/// Splits the grid so that this rank has the cells in `own`. All ranks call it, before the grid has any field.
void adopt_split(GridState& grid, Box<3> const& own);

/// Prepares a vector for a message, which shows only the axes that the grid has.
inline AnyVec on_grid(GridState const& grid, Vec<3> const& v) {
    return {with_rank<4>(v), grid.dimensions};
}

/// Returns "from (0, 0) below (4, 4)" or the like.
std::string describe_box(GridState const& grid, Box<3> const& box);

/// `Acc` must be the backend that the grid was made for.
template <Backend Acc>
Queue<Acc> const& queue_of(GridState const& grid) {
    return static_cast<QueueOf<Acc> const&>(*grid.queue).queue;
}

} // namespace suri::detail
