// Runs one stage, with the halo exchange and the fills that it needs.
#include "cpu/sweep.hpp"
#include "diagnostics/timed_span.hpp"
#include "formulas.hpp"
#include "host/slabs.hpp"

#include <suri/boundary/cpu_fill.hpp>
#include <suri/core/float_mode.hpp>
#include <suri/grid/boxes.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/begin_run.hpp>
#include <suri/run/diagnostics/nan_check.hpp>
#include <suri/run/halos/apply_moves.hpp>
#include <suri/run/halos/exchange.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/run/reductions/totals.hpp>
#include <suri/run/run_stage.hpp>
#include <suri/schedule/tiling.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

class StageRun {
public:
    StageRun(Kernels const& kernels, PlannedStage const& planned, StageOptions const& options)
        : kernels_(kernels), planned_(planned), stage_(*planned.stage), grid_(*stage_.grid), options_(options),
          totals_(static_cast<std::size_t>(std::ranges::count(stage_.arguments, Role::reduction, &Argument::role))) {}

    void run() {
        reconcile();
        auto const done = exchange();
        fill_needs(kernels_, planned_);
        if (done.empty())
            prepare_outputs();
        if (stage_.kind == StageState::Kind::stencil) {
            for (auto const& box : boxes_around(own_box(), done))
                compute(box, nullptr);
            finish_reductions(stage_, totals_);
        } else {
            TimedSpan const span(grid_, "compute", stage_.name);
            if (stage_.code.evaluate != nullptr)
                evaluate_formula(kernels_, stage_, bind_scalars(stage_), sites_on(grid_));
            else if (stage_.action)
                run_action();
            else if (stage_.kind == StageState::Kind::rotation)
                rotate_buffers(stage_);
        }

        // The user's code may have skipped a collective call, or left a value of its own rank in a scalar.
        if (grid_.ranks && stage_.kind == StageState::Kind::opaque && stage_.action) {
            agree(*grid_.ranks, join({"the end of stage \"", stage_.name, "\" in step ", grid_.step, "\n",
                                      describe_scalars(stage_, true)}));
            reconcile();
        }
        if (options_.check_nan)
            check_for_nan(planned_);
        for (auto const& output : planned_.commits) {
            output.field->commit(output.target);
            output.field->filled = output.fills_as_written;
            output.field->filled_depth = output.depth;
        }
    }

private:
    void run_action() const {
        struct Advancing {
            explicit Advancing(StageState const& stage) : fields(stage.advancing) {
                for (auto const& field : fields)
                    ++field->integrators;
            }
            ~Advancing() {
                for (auto const& field : fields)
                    --field->integrators;
            }
            std::vector<Shared<FieldState>> const& fields;
        } const advancing(stage_);
        stage_.action->run(stage_);
    }
    /// The user's code may itself be about to combine the ranks' copies of a slab. So it gets the copies as they are if
    /// they cannot be merged, or if it opens them for writing again.
    void reconcile() const {
        bool const is_users = stage_.kind == StageState::Kind::opaque;
        for (auto const& argument : stage_.arguments)
            if (argument.field && (!is_users || stage_.action || !argument.written))
                reconcile_slabs(*argument.field, is_users ? IfUnclear::leave : IfUnclear::fail);
    }

    /// Brings the stale halos up to date, and returns the box that it has computed meanwhile.
    Box<3> exchange() {
        std::vector<Routes const*> stale;
        for (auto const& routes : planned_.routes)
            if (claim_if_stale(routes.field->fresh_halos, routes))
                stale.push_back(&routes);
        if (stale.empty())
            return {};

        Exchange messages(kernels_, grid_, stale);
        auto const done = options_.hide_exchanges && !planned_.interior.empty() ? compute_interior(messages) : Box<3>{};
        messages.finish();
        for (auto const* routes : stale)
            if (routes->anchors_ghosts)
                fill_from_halo(*routes);
        return done;
    }

    /// Returns the part of the interior that it has computed. The ends of rows cost a CPU several times as much when
    /// they are computed on their own. So if they must wait for a message, this goes slice by slice, and stops once the
    /// message has come.
    Box<3> compute_interior(Exchange& messages) {
        constexpr Index slices = 16;
        fill_needs(kernels_, planned_);
        prepare_outputs();
        auto const& interior = planned_.interior;
        int const axis = slowest_axis(interior.extents());
        bool const cuts_rows = !grid_.is_gpu() && axis > 0 && interior.extents()[0] < own_box().extents()[0];
        Index const thickness = ceil_div(interior.extents()[axis], cuts_rows ? slices : 1);
        auto slice = interior;
        do {
            slice.hi[axis] = lesser(slice.lo[axis] + thickness, interior.hi[axis]);
            compute(slice, [&] { messages.poll(); });
            slice.lo[axis] = slice.hi[axis];
        } while (slice.hi != interior.hi && !messages.poll());
        return {interior.lo, slice.hi};
    }

    Box<3> own_box() const {
        return stage_.writes_profiles ? stage_.box : intersection(stage_.box, grid_.own_points());
    }

    /// Either fills the ghosts that follow from the points that have arrived, or leaves them to the next full fill.
    void fill_from_halo(Routes const& routes) const {
        auto& field = *routes.field;
        field.filled = field.filled && !grid_.is_gpu() && !field.has_formulas() && !field.has_fitted_walls();
        if (field.filled)
            for (auto const ghosts = ghosts_of(field, field.filled_depth); auto const& segment : routes.receives)
                fill_box(ghosts, segment.box);
    }

    /// Gives each target buffer the owned points that the stage does not write.
    void prepare_outputs() const {
        for (auto const& argument : stage_.arguments)
            if (argument.zeroed_halo != Vec<3>{})
                zero_outside(kernels_, *argument.field, intersection(argument.field->held(), argument.field->owned()));
        std::vector<Move> copies;
        for (auto const& output : planned_.outputs) {
            auto& field = *output.field;
            if (output.target == 0) {
                field.mark_changed(); // This is done now in case the stage throws.
                continue;
            }
            for (auto const& box : boxes_around(intersection(field.owned(), field.held()), output.region))
                copies.push_back(
                    Move::of(Move::Kind::copy, field.type, field.bytes(box, output.target), field.bytes(box)));
        }
        if (!copies.empty())
            apply_moves(kernels_, grid_, copies);
    }

    void compute(Box<3> const& box, std::function<void()> const& poll) {
        TimedSpan const span(grid_, "compute", stage_.name);
        if (!grid_.is_gpu())
            return sweep_in_tiles(kernels_, planned_, box, options_.cache_use, totals_, poll);
        HeldTraps const as_on_a_gpu;
        stage_.code.launch(stage_, box);
    }

    Kernels const& kernels_;
    PlannedStage const& planned_;
    StageState const& stage_;
    GridState const& grid_;
    StageOptions options_;
    std::vector<Superaccumulator> totals_;
};

} // namespace

void run_stage(Kernels const& kernels, PlannedStage const& planned, StageOptions const& options) {
    StageRun(kernels, planned, options).run();
}

} // namespace suri::detail
