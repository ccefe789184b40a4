#pragma once

#include <suri/grid/field_state.hpp>
#include <suri/grid/scalar.hpp>
#include <suri/stencil/footprint.hpp>

#include <vector>

namespace suri::detail {

/// A stage reads a field at these offsets from each point of a region, as far as that lies in `clip`.
struct Reach {
    Box<3> region;
    Box<3> offsets;
    Box<3> clip{Vec<3>::all(-overflow / 4), Vec<3>::all(overflow / 4)};

    /// What is read from the region's points in `box`.
    Box<3> from(Box<3> const& box) const {
        auto const points = intersection(region, box);
        return points.empty() ? Box<3>{} : intersection({points.lo + offsets.lo, points.hi + offsets.hi - 1}, clip);
    }

    Vec<3> depth() const { return max(0 - offsets.lo, offsets.hi - 1); }
    bool operator==(Reach const&) const = default;
};

/// Returns whether it is new.
bool add_once(std::vector<Reach>& reaches, Reach const& reach);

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
    std::vector<Reach> reaches{}; ///< the reads that may need another rank's points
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

/// The substeps of the classical Runge-Kutta scheme. Its textbook form keeps y₀, two states and the sum of the
/// increments kᵢ = dt rate(yᵢ₋₁), and so rounds the result only once. Here a field's third buffer stands for both y₀
/// and that sum. It always holds a small difference, so no increment is lost in adding it to a large number. After each
/// substep it is:
enum class Rk4 : std::uint8_t {
    none,
    first, ///< k₁/2
    /// y₀ − y₁ + ρ/4, where ρ = y₀ + k₁/6 + k₂/3 − (y₁ + 2y₂)/3 is what rounding y₁ and y₂ has lost. Added to y₁, this
    /// rounds to y₀, and what that leaves over is ρ/4.
    second,
    third, ///< y₀ + k₁/6 + k₂/3 + k₃/3 − y₃
    fourth ///< the result, since it is this substep's target
};

/// One evaluation of an integrator's rates. It writes f + pull (e − f) + weight dt rate(f), where f is a field's first
/// buffer and e its `earlier` one, unless it is a part of `rk4`.
struct Substep {
    bool reads_third() const { return rk4 > Rk4::first; }
    /// Beside the target.
    bool writes_third() const { return rk4 != Rk4::none && rk4 != Rk4::fourth; }

    int earlier = 0;
    double pull = 0;
    double weight = 1;
    Rk4 rk4 = Rk4::none;
    double dt = 0;
    Shared<ScalarState> dt_scalar{}; ///< replaces `dt`, if there is one
};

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

struct Sites;
struct SiteArgument;
class Action;

namespace autodiff {
class Program;
struct Rules;
} // namespace autodiff

/// What is compiled from a stage's functor. A stencil has `sweep` or `launch`, by the backend's shape.
struct StageCode {
    /// Computes a box on the calling thread.
    void (*sweep)(StageState const&, Box<3> const&, SweepOptions const&) = nullptr;
    /// Computes the cached terms in a box, for `sweep` to read.
    void (*fill_cache)(StageState const&, Box<3> const&, SweepOptions const&) = nullptr;
    /// Queues a box that is not empty.
    void (*launch)(StageState const&, Box<3> const&) = nullptr;
    /// Queues the merging of each reduction's tallies into its first, and if asked to, of that into its scalar.
    void (*merge_tallies)(StageState const&, bool takes_results) = nullptr;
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
    Shared<autodiff::Program> program{}; ///< what a derived stage has in place of a functor
    Shared<autodiff::Rules> rules{};     ///< what the user has said of its derivatives
    std::vector<Argument> arguments{};
    Shared<GridState> grid{};

    Box<3> box{};  ///< where any output is written
    Box<3> core{}; ///< where all of them are
    Vec<3> halo{}; ///< the storage that its reads need around the grid
    Room room{};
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
void add_room(StageState& stage, FieldState const& field, int axis, Index layers);

/// Notes that the stage reads `input` so. Throws if nothing defines some of those points.
void add_reach(StageState& stage, Argument& input, Reach const& reach);

} // namespace suri::detail
