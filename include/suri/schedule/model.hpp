// Predicts the time of a step under each schedule, with no trial runs.
#pragma once

#include <suri/runtime/gpu_model.hpp>
#include <suri/schedule/time_block.hpp>

namespace suri::detail {

/// One rank's share of a CPU. The system tells its cores and caches; the rates are those of a recent server.
struct Machine {
    Machine(DeviceProperties const& device, Index ranks_on_node);

    double cores;
    double cache_bytes;                 ///< of the last level, for all of them
    double memory_bandwidth;            ///< likewise, in bytes a second
    double private_bytes;               ///< of one core's own cache
    double cache_bandwidth = 100e9;     ///< of one core
    double far_seconds = 0;             ///< what a byte takes more if it comes from the last level
    double operation_seconds = 0.08e-9; ///< for an operation on a pack, or a read of one
    double call_seconds = 0.3e-6;       ///< to begin a call in a tile
    double cut_seconds = 60e-9;         ///< for each array's row that another core continues
    double setup_seconds = 3e-6;        ///< to plan a call
    double message_seconds = 5e-6;
};

struct Prediction {
    stencil::Tiles tiles;
    double seconds; ///< for each step
    char const* bound;
};

/// The model considers no deeper pass.
inline constexpr int most_fused_steps = 64;

class Model {
public:
    /// Without steps in `tiles`, that is step by step.
    Prediction predict(stencil::Tiles const& tiles) const { return tiles.steps == 0 ? step_by_step() : fused(tiles); }

    /// The schedules that are worth trying, of up to `limit` steps. The first is the model's choice.
    std::vector<Prediction> candidates(int limit) const;

    /// The tiles that it considers.
    virtual std::vector<stencil::Tiles> shapes(int steps) const = 0;

    Plan const& plan;
    double worthwhile; ///< the share of the time that a fused schedule must promise, since a model is never exact

protected:
    Model(Plan const& of, double share) : plan(of), worthwhile(share) {}
    ~Model() = default;

    virtual Prediction step_by_step() const = 0;
    virtual Prediction fused(stencil::Tiles const& tiles) const = 0;
};

class GpuModel final : public Model {
public:
    /// `registers` are those of the fused kernel.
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
    Vec<3, double> extents_; ///< of the largest rank
    double points_;
    double seconds_ = 0;     ///< of one core's operations, for a point in a step
    double moved_bytes_ = 0; ///< by all stages, for a point in a step
    double held_bytes_ = 0;  ///< of a point, in all buffers
    double dirty_bytes_ = 0; ///< those of them that are written
    double arrays_ = 0;      ///< that each stage sweeps, summed
    double wall_bytes_ = 0;  ///< of the values of walls with formulas, for a point in a step
    double stencils_ = 0;
    Vec<3, double> lag_;    ///< of a step
    Vec<3, double> growth_; ///< of a step, on both sides together, along an axis that is deep
    Vec<3, double> rim_;    ///< what a stage reads beyond a box, on both sides together
};

inline double real(Index number) {
    return static_cast<double>(number);
}

/// The cells of the rank that has most.
Vec<3> largest_rank(GridState const& grid);

/// What a point moves to and from memory if each field passes through the caches once. Profiles stay in them.
Index bytes_per_point(StageState const& stage);

/// With those of its integrator.
Index operations_per_point(StageState const& stage);

/// Whether the plan's fields stay in the last cache from step to step.
bool stays_in_cache(Plan const& plan, Machine const& machine);

} // namespace suri::detail
