#pragma once

#include <suri/grid/attachments.hpp>
#include <suri/grid/geometry.hpp>
#include <suri/memory/allocation.hpp>
#include <suri/memory/fill.hpp>
#include <suri/ranks/partition.hpp>
#include <suri/ranks/ranks.hpp>

namespace suri::detail {

/// A grid's queue, for the host code that is compiled once and not for each backend.
class AnyQueue {
public:
    virtual Shape shape() const = 0;
    virtual Heap heap() const = 0;
    /// The threads that will sweep the memory zero it, which places its pages on their NUMA nodes.
    virtual void zero(View<std::uint64_t> const& words) const = 0;
    virtual void copy(Transfer const& transfer) const = 0;
    virtual void wait() const = 0;
    virtual backend::QueueModel& model() const = 0;
    /// A second queue of the device, for copies that overlap with the first one's kernels.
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

/// The layers around a rank's points that are really read or written. A halo may be wider, for loads that go unused.
struct GhostWidths {
    Vec<3> ghosts;
    Vec<3> above_cells; ///< for fields that have a face on the high wall

    bool operator==(GhostWidths const&) const = default;
};

inline GhostWidths wider(GhostWidths const& a, GhostWidths const& b) {
    return {max(a.ghosts, b.ghosts), max(a.above_cells, b.above_cells)};
}

/// The shape of a caller's array. All whole fields of its element size take it, so that the array can be one of them.
struct Pattern {
    Vec<3> pitches; ///< zero if there is none
    Vec<3> ghosts;
};

/// Everything below the public handles has three axes; those beyond `dimensions` have one cell and no halo.
struct GridState {
    Shared<AnyQueue> queue;
    int dimensions;
    stencil::Axis axes[3];
    /// The halo that its fields have when a step runs. All share it, so a sweep keeps one set of pitches in registers.
    Vec<3> halo;
    Geometry geometry{};

    Index step = 0;                    ///< the steps that it has finished
    Index loop_steps = -1;             ///< those that run loops have made, once one has begun
    Index step_after_loop = 0;         ///< what `step` was when the last of those ended
    int runs = 0;                      ///< those in progress: an opaque stage may start another
    int open_views = 0;                ///< of all its fields
    Shared<Allocation> scalars{};      ///< made when they are first needed, as are the tallies
    Shared<Allocation> accumulators{}; ///< where a GPU's reductions accumulate; zero between stages

    /// What a run loop goes by, to tell whether a restart is whole.
    Index writes = 0; ///< so far, to any field or scalar
    Attachments attachments{};

    /// Indices are those of the whole grid on every rank.
    Shared<Transport> ranks{}; ///< null in a lone process
    Partition partition{};
    Vec<3> place{};
    Box<3> own_cells{};
    Shared<Allocation> messages{};        ///< on the device
    Shared<Allocation> staged_messages{}; ///< in pinned memory, if the transport cannot reach the device's
    Index message_bytes = 0;

    std::vector<Wrapped*> wrapped{};
    int wraps = 0;              ///< so far
    Pattern patterns[3]{};      ///< by the element's bytes over four
    GhostWidths ghost_widths{}; ///< what its steps have needed

    /// Compiled code asks here whether it works on a GPU, and templates ask `Acc::shape`.
    bool is_gpu() const { return queue->shape() == Shape::gpu; }

    bool is_root() const { return !ranks || ranks->rank == 0; }
    bool is_split(int axis) const { return partition.parts[axis] > 1; }
    Box<3> own_points() const { return partition.points_of(own_cells); }
    Vec<3> cells() const { return {axes[0].cells, axes[1].cells, axes[2].cells}; }
};

/// A part of zero is chosen. If there is an `own` box of cells, the ranks' boxes give the parts instead.
Shared<GridState> make_grid_state(Shared<AnyQueue> const& queue, Shared<Transport> const& ranks, Vec<3> const& parts,
                                  std::initializer_list<stencil::Axis> axes, Box<3> const* own = nullptr);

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
