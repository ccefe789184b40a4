#pragma once

#include <suri/grid/axis.hpp>
#include <suri/memory/allocation.hpp>
#include <suri/memory/fill.hpp>

namespace suri::detail {

/// A grid's queue, for the host code that is compiled once and not for each backend.
class AnyQueue {
public:
    virtual Heap heap() const = 0;
    /// The threads that will sweep the memory zero it, which places its pages on their NUMA nodes.
    virtual void zero(View<std::uint64_t> const& words) const = 0;
    virtual void copy(Transfer const& transfer) const = 0;
    virtual void wait() const = 0;

protected:
    ~AnyQueue() = default;
};

template <Backend Acc>
class QueueOf final : public AnyQueue {
public:
    explicit QueueOf(Device<Acc> const& device) : queue(device) {}

    Heap heap() const override { return Heap(queue.device()); }
    void zero(View<std::uint64_t> const& words) const override { fill(queue, words, 0); }
    void copy(Transfer const& transfer) const override { queue.model().copy(transfer); }
    void wait() const override { suri::wait(queue); }

    Queue<Acc> queue;
};

/// Everything below the public handles has three axes; those beyond `rank` have one cell and no halo.
struct GridState {
    Shared<AnyQueue> queue;
    int rank;
    stencil::Axis axes[3];
    /// The halo that its fields have when a step runs. All share it, so a sweep keeps one set of pitches in registers.
    Vec<3> halo;

    Index step = 0;               ///< the steps that it has finished
    int runs = 0;                 ///< those in progress: an opaque stage may start another
    Shared<Allocation> scalars{}; ///< made when they are first needed, as are the tallies
    Shared<Allocation> tallies{}; ///< where a GPU's reductions accumulate; zero between stages

    Vec<3> cells() const { return {axes[0].cells, axes[1].cells, axes[2].cells}; }
};

Shared<GridState> make_grid_state(Shared<AnyQueue> const& queue, std::initializer_list<stencil::Axis> axes);

/// `Acc` must be the backend that the grid was made for.
template <Backend Acc>
Queue<Acc> const& queue_of(GridState const& grid) {
    return static_cast<QueueOf<Acc> const&>(*grid.queue).queue;
}

} // namespace suri::detail
