// Predicts the time of a step under each schedule, with no trial runs.
#pragma once

#include <suri/runtime/gpu_model.hpp>
#include <suri/schedule/time_block.hpp>

namespace suri::detail {

/// Holds what can be measured of a CPU in a few milliseconds. The defaults are typical, and serve runs that are too
/// short for that.
struct CpuRates {
    double operation_seconds = 0.15e-9; ///< An operation on a pack, or a read of a pack, takes this long.
    double private_bandwidth = 100e9;   ///< One core moves so many bytes a second in its own cache,
    double shared_bandwidth = 40e9;     ///< and so many in the last-level cache.
    double memory_bandwidth = 0;        ///< All of a rank's cores share this. With 0, it follows from their number.
};

/// Describes one rank's share of a CPU.
struct Machine {
    Machine(DeviceProperties const& device, Index ranks_on_node, CpuRates const& rates = {});

    double cores;
    double cache_bytes;      ///< All of the cores share this much of the last-level cache.
    double memory_bandwidth; ///< All of the cores share this many bytes a second.
    double private_bytes;    ///< This is the size of one core's own cache.
    double cache_bandwidth;  ///< This is the bandwidth of one core.
    double far_seconds;      ///< A byte takes this much longer if it comes from the last-level cache.
    double operation_seconds;
    double call_seconds = 0.3e-6;     ///< It takes this long to begin a call in a tile.
    double cut_seconds = 50e-9;       ///< This is the cost of each row of an array that another core continues.
    double handover_seconds = 45e-12; ///< A byte takes this much longer if another core has just written it.
    double setup_seconds = 3e-6;      ///< It takes this long to plan a call.
    double message_seconds = 5e-6;
};

struct Prediction {
    stencil::Tiles tiles;
    double seconds; ///< This is the time of one step.
    char const* bound;
};

/// The model considers no time block with more steps than this.
inline constexpr int most_fused_steps = 64;

class Model {
public:
    /// If `tiles` has no steps, the prediction is for running step by step.
    Prediction predict(stencil::Tiles const& tiles) const { return tiles.steps == 0 ? step_by_step() : fused(tiles); }

    /// Returns the schedules of up to `limit` steps that are worth trying. The first is the model's choice.
    std::vector<Prediction> candidates(int limit) const;

    /// Lists the tiles that the model considers.
    virtual std::vector<stencil::Tiles> shapes(int steps) const = 0;

    Plan const& plan;
    /// Since a model is never exact, temporal blocking must promise less than this share of the time of single steps.
    double worthwhile;

protected:
    Model(Plan const& of, double share) : plan(of), worthwhile(share) {}
    ~Model() = default;

    virtual Prediction step_by_step() const = 0;
    virtual Prediction fused(stencil::Tiles const& tiles) const = 0;
};

class GpuModel final : public Model {
public:
    /// `registers` is the number that each thread of the overlapped kernel uses.
    GpuModel(Plan const& of, GpuDescription const& gpu, Index registers);

    std::vector<stencil::Tiles> shapes(int steps) const override;

private:
    Prediction step_by_step() const override;
    Prediction fused(stencil::Tiles const& tiles) const override;

    GpuDescription gpu_;
    Index registers_;
};

class CpuModel final : public Model {
public:
    CpuModel(Plan const& of, Machine const& machine);

    std::vector<stencil::Tiles> shapes(int steps) const override;

private:
    Prediction step_by_step() const override;
    Prediction fused(stencil::Tiles const& tiles) const override;

    Machine machine_;
    Vec<3, double> extents_; ///< These are the extents of the largest rank.
    double points_;
    double seconds_ = 0;     ///< One core's operations take this long for a point in a step.
    double moved_bytes_ = 0; ///< All stages move this much for a point in a step.
    double held_bytes_ = 0;  ///< A point takes this much in all buffers.
    double dirty_bytes_ = 0; ///< This many of the held bytes are written.
    double arrays_ = 0;      ///< This sums the number of arrays that each stage sweeps.
    double wall_bytes_ = 0;  ///< The values of walls with formulas take this much for a point in a step.
    double stencils_ = 0;
    Vec<3, double> lag_;       ///< Each step skews the tiles by this much.
    Vec<3, double> growth_;    ///< Each step grows a deep halo by this much, on both sides together.
    Vec<3, double> read_halo_; ///< A stage reads this far beyond a box, on both sides together.
};

inline double real(Index number) {
    return static_cast<double>(number);
}

/// Returns the extents in cells of the rank that has most.
Vec<3> largest_rank(GridState const& grid);

/// Returns what a point moves to and from memory if each field passes through the caches once. Profiles stay in the
/// caches.
Index bytes_per_point(StageState const& stage);

/// The count includes the operations of the stage's integrator.
Index operations_per_point(StageState const& stage);

/// Returns what a point takes in all buffers of the plan's fields, or in those of the fields that it writes.
double held_bytes(Plan const& plan, bool only_written);

/// Returns what all those buffers take on the largest rank, without their halos.
double working_set(Plan const& plan);

} // namespace suri::detail
