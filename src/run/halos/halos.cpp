// Implements `exchange` and its transpose, `accumulate_halo`.

#include <suri/grid/wrapped.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/begin_run.hpp>
#include <suri/run/halos.hpp>
#include <suri/run/halos/apply_moves.hpp>
#include <suri/run/halos/exchange.hpp>

namespace suri::detail {
namespace {

/// Returns a stage that reads all points of the fields, and their ghosts to this depth wherever those are defined.
Shared<StageState> reader_of(std::string_view name, std::vector<FieldPart> const& fields, Index depth) {
    StageBuilder builder(StageState::Kind::opaque, name);
    for (auto const& field : fields)
        FieldUse{{field, field->all_points()}, true, false, depth}.add_to(builder).stops_at_walls = true;
    return builder.finish({});
}

/// Transposes a fill, so it takes the axes in reverse: z comes first, while the field still has the ghosts of x and y.
void fold_ghosts(Kernels const& kernels, FieldState const& field, Vec<3> const& depth) {
    auto const ghosts = ghosts_of(field, HaloWidths::all_round(depth));
    auto rest = ghosts.filled();
    for (int axis = 2; axis >= 0; --axis) {
        auto along = ghosts.axes[axis];
        along.low_values = along.high_values = nullptr;
        along.weights = nullptr;
        for (Index ghost = along.lo; ghost < along.hi; ++ghost) {
            if (ghost >= along.first && ghost < along.last)
                continue;
            auto from = rest;
            auto to = rest;
            from.hi[axis] = (from.lo[axis] = ghost) + 1;
            to.hi[axis] = (to.lo[axis] = along.anchor(ghost)) + 1;
            if (double const scale = along.reflection(ghost).scale; scale != 0)
                apply_moves(kernels, *field.grid,
                            {Move::of(scale > 0 ? Move::Kind::add : Move::Kind::subtract, field.type, field.bytes(to),
                                      field.bytes(from))});
        }
        rest.lo[axis] = along.first;
        rest.hi[axis] = along.last;
    }
}

} // namespace

void exchange_halos(Kernels const& kernels, std::vector<FieldPart> const& fields, Index depth) {
    auto const stage = reader_of("exchange", fields, depth);
    for (auto const& field : fields)
        field->mark_changed();
    run_once(kernels, stage);
}

void accumulate_halo(Kernels const& kernels, FieldPart const& field, Index depth) {
    if (field->open_writers > 0 && field->open_halo_is_read)
        fail({"accumulate_halo: the halo of \"", field->name,
              "\" was opened for reading, so it holds copies of other points; "
              "open it with write alone, which keeps the field's own"});
    if (field->open_writers > 0 && depth < field->open_halo)
        fail({"accumulate_halo: a depth of ", depth, " would drop some of the ", field->open_halo, " layers that \"",
              field->name, "\" was opened with; pass that number"});
    if (field->wrapped && field->wrapped->caller_fills)
        fail({"accumulate_halo: the ghosts of \"", field->name, "\" are the caller's to fill, and to add up"});
    if (field->has_fitted_walls())
        fail({"accumulate_halo: a wall of \"", field->name,
              "\" fits a polynomial, so its ghosts are no mirror images; deposit into a field with even or odd walls"});
    auto const stage = reader_of("accumulate_halo", {field}, depth);
    auto const plan = plan_stages({stage});
    auto& grid = *field->grid;
    begin_run(*plan, join({"accumulate_halo in step ", grid.step}));
    together(grid.ranks, [&] {
        auto const held = field->held();
        auto const layers = stage->arguments[0].offsets.hi - 1;
        field->mark_changed();
        if (held.empty())
            return;
        zero_outside(kernels, *field, {held.lo - layers, held.hi + layers});
        fold_ghosts(kernels, *field, layers);
        if (auto const& routes = plan->stages[0].routes; !routes.empty())
            Exchange(kernels, grid, {routes.data()}, Exchange::Direction::backwards).finish();
        zero_outside(kernels, *field, intersection(held, field->owned()));
        grid.queue->wait();
        note_written(*field, field->stored());
    });
}

} // namespace suri::detail
