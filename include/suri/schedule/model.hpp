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

    /// Returns the schedules of up to `limit` steps that are worth trying. A run begins with the first.
    virtual std::vector<Prediction> candidates(int limit) const = 0;

    /// Lists the tiles that the model considers.
    virtual std::vector<stencil::Tiles> shapes(int steps) const = 0;

    Plan const& plan;

protected:
    explicit Model(Plan const& of) : plan(of) {}
    ~Model() = default;

    virtual Prediction step_by_step() const = 0;
    virtual Prediction fused(stencil::Tiles const& tiles) const = 0;
};

class GpuModel final : public Model {
public:
    /// Without a generator, the model takes the plan's own when it first needs one.
    GpuModel(Plan const& of, GpuDescription const& gpu, PassGenerator* generator = nullptr);

    /// Single steps come first, since a GPU fuses only what a trial has shown to be faster. Nothing is compiled.
    std::vector<Prediction> candidates(int limit) const override;

    /// Compiles the most promising kernels, drops those that spill, and ranks the others by their real instructions.
    /// Single steps are not among them. Throws if the GPU's compiler is missing.
    std::vector<Prediction> compiled_candidates(int limit) const;

    std::vector<stencil::Tiles> shapes(int steps) const override;

    /// Counts the instructions for each point and step, with those of the rims and of the walls.
    double instructions_per_point(stencil::Tiles const& tiles) const;

private:
    Prediction step_by_step() const override;
    Prediction fused(stencil::Tiles const& tiles) const override;
    Prediction predict_pass(stencil::Tiles const& tiles, OverlappedTiling const& tiling) const;
    std::vector<Prediction> ranked(int limit) const;
    PassGenerator& generator() const;

    GpuDescription gpu_;
    PassGenerator* generator_;
    Box<3> box_; ///< This has the extents of the largest rank.
};

class CpuModel final : public Model {
public:
    CpuModel(Plan const& of, Machine const& machine);

    std::vector<Prediction> candidates(int limit) const override;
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
