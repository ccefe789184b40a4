// Describes a stage as plain data. The planner and the executors read only this description.
#pragma once

#include <suri/analysis/action.hpp>
#include <suri/analysis/footprint.hpp>
#include <suri/analysis/sites.hpp>
#include <suri/analysis/substep.hpp>
#include <suri/analysis/traced_code.hpp>
#include <suri/grid/field_state.hpp>
#include <suri/grid/scalar.hpp>

#include <vector>

namespace suri::detail {

/// A stage reads a field at these offsets from each point of a region, but reads no point outside `clip`.
struct AccessExtent {
    Box<3> region;
    Box<3> offsets;
    Box<3> clip{Vec<3>::all(-overflow / 4), Vec<3>::all(overflow / 4)};

    /// Returns the points that are read from the region's points in `box`.
    Box<3> from(Box<3> const& box) const {
        auto const points = intersection(region, box);
        return points.empty() ? Box<3>{} : intersection(spread_by(points, offsets), clip);
    }

    Vec<3> depth() const { return max(0 - offsets.lo, offsets.hi - 1); }
    bool operator==(AccessExtent const&) const = default;
};

/// Adds the access unless the list already has it, and returns whether it was added.
bool add_once(std::vector<AccessExtent>& accesses, AccessExtent const& access);

/// Describes one slot of a stage, and what the stage does with it.
struct Argument {
    Role role = Role::number;
    Shared<FieldState> field{};   ///< This is null for `itself`.
    Shared<ScalarState> scalar{}; ///< This also takes a reduction's result.
    double number = 0;
    Reduction reduction = Reduction::none;
    bool is_fixed = false;  ///< Generated code may then treat the number as a literal.
    bool as_itself = false; ///< A wall's formula then reads only the field's owned points, as it does for `itself`.

    Box<3> offsets{}; ///< This is the hull of the offsets that are read.
    HaloWidths ghost_depth{};
    std::vector<AccessExtent> accesses{}; ///< These reads may need another rank's points.
    bool reads_ghosts = false;            ///< Wall faces that a condition sets count as ghosts.
    bool reads_callers_ghosts = false;
    bool stops_at_walls = false; ///< The stage then reads no ghosts beyond a wall that has no condition.
    Vec<3> zeroed_halo{};        ///< These layers are set to zero before the stage runs.

    bool written = false;
    bool evolves = false;
    bool takes_spare = false; ///< The stage runs other stages, which write the field into buffer 1.
    /// The stage writes this buffer. It is not the first buffer if the stage reads what it would overwrite.
    int target = 0;
    int spare = 1; ///< The stage may overwrite the field's buffers from this one on. Earlier ones are an integrator's.

    int rate_slot = -1; ///< Unless this is negative, the field's rate is written to the field in that slot.
    Box<3> region{};    ///< These points are written or reduced.
};

/// Returns the provenance of the argument's field or scalar, or null if it has neither.
inline Provenance* provenance_of(Argument const& argument) {
    return argument.field ? &argument.field->provenance : argument.scalar ? &argument.scalar->provenance : nullptr;
}

/// A CPU sweeps a stage with cached terms in chunks whose rows are at most this long, so that a chunk in two
/// dimensions stays in the first-level cache.
inline constexpr int chunk_row_bytes = 1024;

/// Says how a CPU's sweep moves its fields. No result depends on it.
enum class CacheUse : std::uint8_t {
    plain,       ///< The sweep leaves everything to the hardware.
    prefetching, ///< It prefetches what it reads and writes.
    /// It prefetches what it reads, and writes the rest with non-temporal stores. `finish_streaming` must follow.
    streaming
};

/// Says how a CPU sweeps a box.
struct SweepOptions {
    CacheUse cache_use = CacheUse::plain;
    /// Each reduction has a list, to which the sweep appends doubles that have the same sum or extreme as the points'
    /// contributions. These point to the lists' ends. A list needs room for three doubles a point, and for four packs.
    double** lists = nullptr;
    bool in_standard_mode = false; ///< This says that the thread's floating-point mode is `FloatMode::standard()`.
    /// This holds an array for each cached term. Each array has `spacing` numbers of the stage's precision.
    void* scratch = nullptr;
    Index spacing = 0;
    Vec<3> pitches{};
    Index origin = 0; ///< Point (0, 0, 0) would have this offset in a scratch array.
    /// If the box belongs to a periodic image, fields that span all axes store its points this far away.
    Vec<3> shift{};
};

/// Holds the code that is compiled from a stage's functor. A stencil has `sweep` on a CPU and `launch` on a GPU.
struct StageCode {
    /// Computes a box on the calling thread.
    void (*sweep)(StageState const&, Box<3> const&, SweepOptions const&) = nullptr;
    /// Computes the cached terms in a box, for `sweep` to read.
    void (*fill_cache)(StageState const&, Box<3> const&, SweepOptions const&) = nullptr;
    /// Queues a box that is not empty.
    void (*launch)(StageState const&, Box<3> const&) = nullptr;
    /// Queues kernels that merge and empty each reduction's superaccumulators. They write each result to its scalar,
    /// unless `totals` is given, which then gets a superaccumulator for each reduction.
    void (*merge_accumulators)(StageState const&, void* totals) = nullptr;
    /// Evaluates a formula. It works on the calling thread on a CPU, and is queued on a GPU.
    void (*evaluate)(StageState const&, SiteArgument const*, Sites const&) = nullptr;
    int lanes = 1;                     ///< The packs of `sweep` have this many lanes.
    bool is_called_as_written = false; ///< This says that `sweep` calls the functor, and has no recorded program.
    TracedCode fusible{};              ///< This is set if a GPU's fused kernel can hold the stencil.
};

/// Generates a stage's code at run time.
class Generator {
public:
    /// Makes the code for the present layout of the stage's fields. All of the grid's ranks call it.
    virtual void prepare(StageState const& stage) = 0;
    /// Returns lines for `explain`.
    virtual std::string describe(StageState const& stage) = 0;

protected:
    ~Generator() = default;
};

/// Describes a stage for the planner. The formula of a wall or a source is described in the same way.
struct StageState {
    enum class Kind : std::uint8_t { stencil, scalars, source, receivers, opaque, rotation };

    Kind kind = Kind::stencil;
    std::string name{};
    std::string details{}; ///< The ranks must agree on this text as well as on the arguments.
    StageCode code{};
    Shared<Action> action{}; ///< Sources, receivers and opaque stages have an action.
    Shared<Generator> generator{};
    /// Calls the functor with symbols. To save compile time, a stage whose handle has a signature leaves this null, and
    /// only identifies that signature.
    void (*trace)() = nullptr;
    void const* signature = nullptr;
    Attachments attachments{};
    std::vector<Argument> arguments{};
    Shared<GridState> grid{};

    Box<3> box{};  ///< This is the hull of the regions of all outputs.
    Box<3> core{}; ///< All outputs are written in this box.
    Vec<3> halo{}; ///< The stage's reads need this much storage around the grid.
    GhostWidths ghost_widths{};
    bool in_float = false;
    int stretched_axes = 0;              ///< The functor was compiled for a grid that is stretched along these axes.
    bool writes_profiles = false;        ///< Every rank then computes all of the stage's points.
    bool has_non_finite_literal = false; ///< A result that is not finite may then be intended.
    int operations = 0;                  ///< This counts the operations for each point.
    int reads = 0;                       ///< This counts the reads for each point.
    Index frozen_bytes = 0;              ///< Sources or receivers keep this much for each step of a time block.
    int cached = 0;                      ///< This counts the cached terms.
    Box<3> cached_offsets{};             ///< This is the hull of the offsets at which cached terms are used.

    /// An opaque stage within an integrator may run other steps, which must leave buffer 1 of these fields alone.
    std::vector<Shared<FieldState>> advancing{};
    Substep substep{};
    bool integrated = false;      ///< This says that an integrator has set `substep`.
    bool ends_substep = false;    ///< After such a stage, the evolved fields have their new values.
    bool follows_substep = false; ///< An integrator runs such a stage on the new values of each substep.
};

/// Collects a stage's arguments, slot by slot. It throws when they belong to different grids.
class StageBuilder {
public:
    StageBuilder(StageState::Kind kind, std::string_view name);
    StageBuilder(StageState::Kind kind, TypeName functor);
    StageBuilder(StageBuilder const&) = delete;
    StageBuilder& operator=(StageBuilder const&) = delete;
    ~StageBuilder();

    StageState const& so_far() const { return *stage_; }

    void on_grid(Shared<GridState> const& grid, std::string_view owner = "its grid");
    Argument& add(Role role, double number = 0);
    Argument& add(FieldPart const& field);
    Argument& add(Shared<ScalarState> const& scalar);

    /// Adds a field that a functor takes. Throws if it exists only in a box, and its handle has not said so.
    void add_swept(FieldPart const& field, bool expects_box);

    /// Adds the metrics that a functor reads on a grid that is stretched along `axes`.
    void add_metrics(int axes, int const* keys, int count, bool in_float);

    /// If `result` is null, the reduction uses the grid's next scalar for results.
    void add(Reduction kind, Shared<GridState> const& grid, Box<3> const& region, Shared<ScalarState> const& result);

    /// Throws if the stage would read points that nothing defines, or write any twice.
    Shared<StageState> finish(StageCode const& code, Summary const& footprint, Read const* reads);

    /// Completes a stage that has no functor to sweep.
    Shared<StageState> finish(Shared<Action> const& action);

private:
    Shared<StageState> stage_;
    std::string grid_owner_;
};

/// Says whether the stage would compute in float, but takes positions that a float cannot resolve to a small part of a
/// cell. Such a stage computes in double.
bool needs_double_positions(StageState const& stage);

/// Gives the stage's fields in boxes storage for all that its sweep loads.
void provide_windows(StageState const& stage);

/// Says whether the stage is one of the library's own, which advance the grid's time.
bool is_tick(StageState const& stage);

/// Gives each field of a rotation the first buffer of the next, and the last field that of the first.
void rotate_buffers(StageState const& rotation, auto const& first_buffer_of) {
    for (std::size_t nth = 1; nth < rotation.arguments.size(); ++nth)
        std::swap(first_buffer_of(*rotation.arguments[nth - 1].field), first_buffer_of(*rotation.arguments[nth].field));
}

inline void rotate_buffers(StageState const& rotation) {
    rotate_buffers(rotation, [](FieldState& field) -> Shared<Allocation>& { return field.buffers[0]; });
}

/// Records that the stage touches this many layers around this rank's points. Throws if the field wraps an array with
/// fewer.
void require_ghosts(StageState& stage, FieldState const& field, int axis, Index layers);

/// Records that the stage makes this access to `input`. Throws if nothing defines some of the points that it reads.
void add_access(StageState& stage, Argument& input, AccessExtent access);

} // namespace suri::detail
