// Collects a stage's arguments, and completes the stages that have no functor.
#include <suri/analysis/stage_state.hpp>
#include <suri/grid/metric_field.hpp>
#include <suri/grid/wrapped.hpp>

#include <algorithm>

namespace suri::detail {

StageBuilder::StageBuilder(StageState::Kind kind, std::string_view name)
    : stage_(std::in_place, kind, std::string(name)) {}

StageBuilder::StageBuilder(StageState::Kind kind, TypeName functor) : StageBuilder(kind, short_name(functor)) {}

StageBuilder::~StageBuilder() = default;

Shared<BoxAction> Action::freeze(StageState const& stage) {
    fail({"stage \"", stage.name, "\" cannot be fused"});
}

void StageBuilder::on_grid(Shared<GridState> const& grid, std::string_view owner) {
    if (!stage_->grid) {
        stage_->grid = grid;
        grid_owner_ = owner;
    }
    if (stage_->grid != grid)
        fail({"stage \"", stage_->name, "\": ", grid_owner_, " and ", owner,
              " belong to different grids; make all fields and scalars of a stage from one grid"});
}

Argument& StageBuilder::add(Role role, double number) {
    return stage_->arguments.emplace_back(Argument{.role = role, .number = number});
}

Argument& StageBuilder::add(FieldPart const& field) {
    on_grid(field->grid, join({"\"", field->name, "\""}));
    return stage_->arguments.emplace_back(Argument{.role = Role::field, .field = field, .region = field.region});
}

void StageBuilder::add_swept(FieldPart const& field, bool expects_box) {
    if (field->support && !expects_box)
        fail({"stage \"", stage_->name, "\": \"", field->name,
              "\" exists only in a box, but its handle's type has lost that; keep the handle as `auto`"});
    add(field);
}

void StageBuilder::add_metrics(int axes, int const* keys, int count, bool in_float) {
    stage_->stretched_axes = axes;
    if (std::ssize(stage_->arguments) + count > max_slots)
        fail({"stage \"", stage_->name, "\" has ", std::ssize(stage_->arguments), " arguments and ", count,
              " coefficients of stretched axes, but there is room for ", max_slots, "; split it"});
    for (int nth = 0; nth < count; ++nth)
        add(make_metric_field(stage_->grid, Metric::of(keys[nth]), in_float));
}

Argument& StageBuilder::add(Shared<ScalarState> const& scalar) {
    on_grid(scalar->grid, join({"\"", scalar->name, "\""}));
    return stage_->arguments.emplace_back(Argument{.role = Role::scalar, .scalar = scalar});
}

void StageBuilder::add(Reduction kind, Shared<GridState> const& grid, Box<3> const& region,
                       Shared<ScalarState> const& result) {
    on_grid(grid, "a reduction's points");
    auto const earlier = static_cast<int>(std::ranges::count(stage_->arguments, Role::reduction, &Argument::role));
    auto& added = add(result ? result : scalar_of(grid, GridScalar::results, earlier));
    added.role = Role::reduction;
    added.reduction = kind;
    added.region = region;
}

Shared<StageState> StageBuilder::finish(Shared<Action> const& action) {
    stage_->action = action;
    for (auto const& argument : stage_->arguments)
        if (argument.field && std::ranges::count_if(stage_->arguments, [&](Argument const& other) {
                                  return other.written && other.field == argument.field;
                              }) > 1)
            fail({"stage \"", stage_->name, "\" writes \"", argument.field->name,
                  "\" twice; give it one use that writes"});
    for (auto& argument : stage_->arguments) {
        stage_->halo = max(stage_->halo, argument.zeroed_halo);
        for (int axis = 0; axis < 3 && argument.field; ++axis) {
            Index const layers = argument.zeroed_halo[axis];
            if (layers > 0 && argument.field->wrapped && argument.field->wrapped->caller_fills)
                fail({"stage \"", stage_->name, "\" would clear ghosts of \"", argument.field->name,
                      "\", which the caller fills; open it with read | write, or with no halo"});
            require_ghosts(*stage_, *argument.field, axis, layers);
            if (argument.field->has_wall_faces(axis))
                stage_->ghost_widths.above_cells[axis] = greater(stage_->ghost_widths.above_cells[axis], layers + 1);
        }
        if (argument.offsets.empty() || argument.region.empty())
            continue;
        AccessExtent access{argument.region, argument.offsets};
        if (argument.stops_at_walls)
            access.clip = argument.field->defined_part(access.clip);
        add_access(*stage_, argument, access);
        if (argument.stops_at_walls)
            stage_->halo = max(stage_->halo, access.depth());
    }
    return stage_;
}

} // namespace suri::detail
