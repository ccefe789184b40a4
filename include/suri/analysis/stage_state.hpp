#pragma once

#include <suri/analysis/action.hpp>
#include <suri/analysis/footprint.hpp>
#include <suri/analysis/sites.hpp>
#include <suri/analysis/substep.hpp>
#include <suri/grid/field_state.hpp>
#include <suri/grid/scalar.hpp>

#include <vector>

namespace suri::detail {

/// A stage reads a field at these offsets from each point of a region, as far as that lies in `clip`.
struct AccessExtent {
    Box<3> region;
    Box<3> offsets;
    Box<3> clip{Vec<3>::all(-overflow / 4), Vec<3>::all(overflow / 4)};

    /// What is read from the region's points in `box`.
    Box<3> from(Box<3> const& box) const {
        auto const points = intersection(region, box);
        return points.empty() ? Box<3>{} : intersection({points.lo + offsets.lo, points.hi + offsets.hi - 1}, clip);
    }

    Vec<3> depth() const { return max(0 - offsets.lo, offsets.hi - 1); }
    bool operator==(AccessExtent const&) const = default;
};

/// Returns whether it is new.
bool add_once(std::vector<AccessExtent>& reaches, AccessExtent const& reach);

/// One slot of a stage, and what the stage does with it.
struct Argument {
    Role role = Role::number;
    Shared<FieldState> field{};   ///< null for `itself`
    Shared<ScalarState> scalar{}; ///< also a reduction's result
    double number = 0;
    Reduction reduction = Reduction::none;
    bool is_fixed = false;  ///< whether generated code may take its number for a literal
    bool as_itself = false; ///< whether a wall reads the field's owned points only, as it does those of `itself`

    Box<3> offsets{};          ///< the hull of the offsets that are read
    bool reads_ghosts = false; ///< including the wall faces that a condition sets
    Vec<3> ghost_depth{};
    std::vector<AccessExtent> reaches{}; ///< the reads that may need another rank's points
    bool reads_callers_ghosts = false;
    bool stops_at_walls = false; ///< it reads no ghosts where there is no condition
    Vec<3> zeroed_halo{};        ///< layers that are set to zero before the stage

    bool written = false;
    bool evolves = false;
    int target = 0;  ///< the buffer that is written: not the first, if the stage reads what it would overwrite
    Box<3> region{}; ///< the points that are written, or reduced
};

/// Of its field or its scalar; null if it has neither.
inline Provenance* provenance_of(Argument const& argument) {
    return argument.field ? &argument.field->provenance : argument.scalar ? &argument.scalar->provenance : nullptr;
}

/// A CPU goes through a stage with reductions or cached terms in boxes whose rows are at most this long.
inline constexpr int chunk_row_bytes = 2048;

/// How a CPU sweeps a box.
struct SweepOptions {
    /// For fields far larger than the caches: prefetches, and writes past the caches what it need not read.
    /// `finish_streaming` must follow.
    bool streaming = false;
    /// Room for the contributions to each reduction, then for each cached term: `spacing` numbers of the stage's
    /// precision.
    void* scratch = nullptr;
    Index spacing = 0;
    Vec<3> pitches{};
    Index origin = 0; ///< the offset that point (0, 0, 0) would have
    Vec<3> shift{};   ///< from the box to where it lies in whole fields, if that is in a periodic image
};

/// What is compiled from a stage's functor. A stencil has `sweep` or `launch`, by the backend's shape.
struct StageCode {
    /// Computes a box on the calling thread.
    void (*sweep)(StageState const&, Box<3> const&, SweepOptions const&) = nullptr;
    /// Computes the cached terms in a box, for `sweep` to read.
    void (*fill_cache)(StageState const&, Box<3> const&, SweepOptions const&) = nullptr;
    /// Queues a box that is not empty.
    void (*launch)(StageState const&, Box<3> const&) = nullptr;
    /// Queues the merging of each reduction's tallies into its first, and if asked to, of that into its scalar.
    void (*merge_accumulators)(StageState const&, bool takes_results) = nullptr;
    /// A formula's. It works on the calling thread on a CPU, and is queued on a GPU.
    void (*evaluate)(StageState const&, SiteArgument const*, Sites const&) = nullptr;
    int lanes = 1; ///< of the packs of `sweep`
};

/// The maker of a stage's code at run time.
class Generator {
public:
    /// Makes the code for the present layout of the stage's fields. All of the grid's ranks call it.
    virtual void prepare(StageState const& stage) = 0;
    /// Lines for `explain`.
    virtual std::string describe(StageState const& stage) = 0;
    /// Whether its code gives the bits of the compiled-in form.
    virtual bool is_exact() const = 0;

protected:
    ~Generator() = default;
};

/// A stage as plain data, for the planner. The formula of a wall or a source is described in the same way.
struct StageState {
    enum class Kind : std::uint8_t { stencil, scalars, source, receivers, opaque };

    Kind kind = Kind::stencil;
    std::string name{};
    std::string details{}; ///< what ranks must agree on, beyond the arguments
    StageCode code{};
    Shared<Action> action{}; ///< what sources, receivers and opaque stages do
    Shared<Generator> generator{};
    /// Calls the functor with symbols. To save compile time, a stage whose handle has a signature only names that.
    void (*trace)() = nullptr;
    void const* signature = nullptr;
    Attachments attachments{};
    std::vector<Argument> arguments{};
    Shared<GridState> grid{};

    Box<3> box{};  ///< where any output is written
    Box<3> core{}; ///< where all of them are
    Vec<3> halo{}; ///< the storage that its reads need around the grid
    GhostWidths ghost_widths{};
    bool in_float = false;
    bool has_non_finite_literal = false; ///< so that such a result may be meant
    int operations = 0;                  ///< for each point
    int reads = 0;                       ///< likewise
    Index frozen_bytes = 0;              ///< what sources or receivers keep for each step of a pass
    int cached = 0;                      ///< terms
    Box<3> cached_offsets{};             ///< the hull of those that they are used at

    Substep substep{};
    bool integrated = false;   ///< whether an integrator has set `substep`
    bool ends_substep = false; ///< after it, the evolved fields have their new values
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

    /// A null `result` takes the next of the grid's own.
    void add(Reduction kind, Shared<GridState> const& grid, Box<3> const& region, Shared<ScalarState> const& result);

    /// Throws if the stage would read points that nothing defines, or write any twice.
    Shared<StageState> finish(StageCode const& code, Summary const& footprint, Read const* reads);

    /// For a stage that has no functor to sweep.
    Shared<StageState> finish(Shared<Action> const& action);

private:
    Shared<StageState> stage_;
    std::string grid_owner_;
};

/// Whether the stage would compute in float, but takes positions that a float cannot hold to a small part of a cell. It
/// then computes in double.
bool needs_double_positions(StageState const& stage);

/// Notes that the stage touches so many layers around this rank's points. Throws if the field's array has fewer.
void require_ghosts(StageState& stage, FieldState const& field, int axis, Index layers);

/// Notes that the stage reads `input` so. Throws if nothing defines some of those points.
void add_access(StageState& stage, Argument& input, AccessExtent const& reach);

} // namespace suri::detail
