// Makes fields, checks their boundary conditions, and works out which of their points a rank holds.
#include <suri/grid/storage.hpp>
#include <suri/grid/vector_field.hpp>
#include <suri/ranks/collective.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace suri::detail {
namespace {

bool is_given(stencil::Boundary const& boundary) {
    return state_of(boundary).kind != Wall::Kind::none;
}

bool fits(double value, ElementType type) {
    switch (type) {
    case ElementType::float64:
        return std::isfinite(value);
    case ElementType::float32:
        return std::abs(value) <= FLT_MAX;
    case ElementType::int32:
        return value == std::trunc(value) && value >= INT32_MIN && value <= INT32_MAX;
    case ElementType::uint8:
        return value == std::trunc(value) && value >= 0 && value <= UINT8_MAX;
    }
    return false;
}

void set_condition(FieldState& field, int axis, int side, Condition const& condition) {
    if (condition.kind == Wall::Kind::none)
        return;
    if (!fits(condition.value, field.type))
        fail({"make_field: \"", field.name, "\" has the boundary value ", condition.value,
              "; it must be finite, and fit the field's type"});
    if (condition.formula && condition.formula->grid != &*field.grid)
        fail({"make_field: a boundary condition of \"", field.name,
              "\" was made for another grid; pass it the field's own"});
    if (!std::isfinite(condition.of_value + condition.of_slope) ||
        (condition.kind == Wall::Kind::robin && condition.of_value == 0 && condition.of_slope == 0))
        fail({"make_field: the Robin condition of \"", field.name, "\" has the coefficients ", condition.of_value,
              " and ", condition.of_slope, "; they must be finite, and not both zero"});
    if (axis >= field.grid->dimensions || field.grid->axes[axis].periodic || !spans(field.location, axis))
        return;
    if (int const only = condition.formula ? condition.formula->only_across : -1;
        only >= 0 && (only != axis || field.grid->axes[axis].cells < 2))
        fail({"make_field: \"", field.name, "\" has an inflow on a wall across ", axis_name(axis), ", but ",
              only != axis
                  ? join({"its velocity crosses the ", axis_name(only), " walls; give each axis its own component"})
                  : "that axis has 1 cell; give it at least 2"});
    if (condition.formula && (condition.formula->takes_itself_for_cells & bits_of(field.location)) != 0)
        fail({"make_field: the boundary condition of \"", field.name,
              "\" reads `itself`, and has an operator along a stretched axis on whose faces the field lies; write the "
              "formula with offsets and positions"});
    if (staggered(field.location, axis) && field.grid->axes[axis].cells == 1 && condition.sets_wall_face())
        fail({"make_field: the boundary condition of \"", field.name, "\" needs a face between the ", axis_name(axis),
              " walls, but that axis has 1 cell; give it at least 2"});
    for (int along = 0; along < field.grid->dimensions && condition.formula; ++along)
        if (along != axis && spans(condition.formula->location, along) &&
            staggered(condition.formula->location, along) != staggered(field.location, along))
            fail({"make_field: the value on the ", axis_name(axis), " wall of \"", field.name,
                  "\" lies half a cell from it along ", axis_name(along), "; move it with avg_", axis_name(along)});
    if (condition.formula && condition.formula->reads_distributed_fields && !spans_all(field.location) &&
        field.grid->ranks)
        fail({"make_field: every rank holds all of \"", field.name,
              "\", so its boundary condition cannot read a field that they share"});
    field.walls[axis][side] = condition;
}

} // namespace

bool FieldState::has_formulas() const {
    for (auto const& sides : walls)
        if (sides[0].formula || sides[1].formula)
            return true;
    return false;
}

Vec<3> FieldState::fitted_points() const {
    Vec<3> most;
    for (int axis = 0; axis < 3; ++axis)
        most[axis] = greater(walls[axis][0].points, walls[axis][1].points);
    return most;
}

Box<3> FieldState::owned() const {
    auto box = all_points();
    for (int axis = 0; axis < 3; ++axis) {
        if (has_wall_faces(axis)) {
            box.lo[axis] += walls[axis][0].sets_wall_face() ? 1 : 0;
            box.hi[axis] -= walls[axis][1].sets_wall_face() ? 1 : 0;
        }
    }
    return box;
}

Box<3> FieldState::defined_part(Box<3> box) const {
    for (int axis = 0; axis < 3; ++axis) {
        if (!grid->axes[axis].periodic && walls[axis][0].kind == Wall::Kind::none)
            box.lo[axis] = greater(box.lo[axis], 0);
        if (!grid->axes[axis].periodic && walls[axis][1].kind == Wall::Kind::none)
            box.hi[axis] = lesser(box.hi[axis], points()[axis]);
    }
    return box;
}

Box<3> FieldState::held() const {
    return spans_all(location) ? intersection(all_points(), grid->own_points()) : all_points();
}

Box<3> FieldState::stored() const {
    auto box = held_cells();
    if (support ? box.empty() : held().empty())
        return {};
    for (int axis = 0; axis < 3; ++axis) {
        bool const has_axis = axis < grid->dimensions && spans(location, axis);
        box.lo[axis] = has_axis ? box.lo[axis] - layout.halo[axis] : 0;
        box.hi[axis] = has_axis ? box.hi[axis] + layout.halo[axis] + layout.top[axis] : 1;
    }
    return support ? intersection(box, layout.window) : box;
}

std::string describe_field(FieldState const& field) {
    std::uint64_t kind = digest(&field.location, 1, digest(&field.type, 1));
    for (auto const& sides : field.walls) {
        for (auto const& wall : sides) {
            double const numbers[] = {wall.value, wall.of_value, wall.of_slope, static_cast<double>(wall.order)};
            kind = digest(numbers, sizeof numbers, digest(&wall.kind, 1, kind));
        }
    }
    if (field.support)
        kind = digest(&field.support->points, sizeof(Box<3>), kind);
    return join({"\"", field.name, "\" (type and walls #", static_cast<Index>(kind % 1'000'000), ")"});
}

std::string call_on(char const* name, FieldState const& field, Box<3> const& box) {
    return join({name, " of ", describe_field(field), " ", describe_box(*field.grid, box)});
}

Layout FieldState::wall_layout(int axis) const {
    auto const slab = location_of(bits_of(location) | 8 << axis);
    auto values = make_layout(*grid, held_cells(), layout.halo, slab, sizeof(double));
    values.pitches = spread_pitches(values, slab);
    return values;
}

Shared<FieldState> field_without_storage(Shared<GridState> const& grid, std::string_view name,
                                         stencil::Location location, ElementType type, stencil::Walls const& walls) {
    Shared<FieldState> const field(std::in_place, grid, std::string(name), location, type, bytes_of(type));
    stencil::Boundary const* const given[3][3] = {{&walls.x_low, &walls.x_high, &walls.x},
                                                  {&walls.y_low, &walls.y_high, &walls.y},
                                                  {&walls.z_low, &walls.z_high, &walls.z}};
    for (int axis = 0; axis < 3; ++axis) {
        auto const& sides = given[axis];
        if (axis >= grid->dimensions && (is_given(*sides[0]) || is_given(*sides[1]) || is_given(*sides[2])))
            fail({"make_field: \"", name, "\" has a condition for the ", axis_name(axis),
                  " walls, but the grid has no such axis"});
        for (int side = 0; side < 2; ++side)
            set_condition(*field, axis, side,
                          state_of(is_given(*sides[side]) ? *sides[side]
                                   : is_given(*sides[2])  ? *sides[2]
                                                          : walls.others));
        provide_wall_weights(*field, axis);
    }
    field->provenance.note(*grid, Writer::set_up);
    GhostWidths faces;
    for (int axis = 0; axis < grid->dimensions && spans_all(location); ++axis)
        faces.above_cells[axis] = field->has_wall_faces(axis) ? 1 : 0;
    // The points that a ghost is fitted to may belong to other ranks.
    if (spans_all(location))
        faces.ghosts = field->fitted_points() * min(grid->partition.parts - 1, Vec<3>::all(1));
    Widening(*grid, faces.ghosts, faces).keep();
    return field;
}

FieldPart make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                           ElementType type, stencil::Walls const& walls) {
    auto const field = field_without_storage(grid, name, location, type, walls);
    lay_out(*field);
    return {field, field->all_points()};
}

FieldPart make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                           ElementType type, stencil::Boundary const& boundary) {
    return make_field_state(grid, name, location, type, stencil::Walls{.others = boundary});
}

FieldPart make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                           ElementType type, Box<3> const& box) {
    auto const field = field_without_storage(grid, name, location, type, {});
    check_box({"the box of \"", name, "\""}, on_grid(*grid, box.lo), on_grid(*grid, box.hi),
              on_grid(*grid, field->points()));
    Support own{box, box};
    for (int axis = 0; axis < 3; ++axis) {
        if (grid->axes[axis].periodic) {
            own.points.lo[axis] = 0;
            own.points.hi[axis] = grid->axes[axis].cells;
            own.window.lo[axis] = -(own.window.hi[axis] = overflow / 4);
        }
    }
    auto const same = std::ranges::find(grid->supports, own.points, [](auto const& other) { return other->points; });
    field->support = same != grid->supports.end() ? *same : grid->supports.emplace_back(std::in_place, own);
    lay_out(*field);
    return {field, box};
}

Shared<FieldState> field_like(FieldState const& like, std::string_view name) {
    auto const field = field_without_storage(like.grid, name, like.location, like.type, {});
    field->support = like.support;
    return field;
}

void provide_window(FieldState const& field, Box<3> const& loaded) {
    if (!field.support)
        return;
    auto const window = hull(field.support->window, loaded);
    if (window != field.support->window && field.grid->runs > 0)
        fail({"a stencil within a step reads further beyond the box of \"", field.name,
              "\" than any before it, which would move the field; make that stage or reduction once before the run"});
    field.support->window = window;
}

void check_fits(FieldState const& field, double value) {
    if (field.type != ElementType::float64 && field.type != ElementType::float32 &&
        !fits(std::trunc(value), field.type))
        fail({"assign: ", value, " does not fit the integers of \"", field.name, "\""});
}

std::vector<double> coordinates_along(FieldPart const& field, int axis) {
    if (axis < 0 || axis >= field->grid->dimensions || !spans(field->location, axis))
        fail({"coordinates: \"", field->name, "\" has no axis ", axis, "; x is 0, y is 1 and z is 2"});
    std::vector<double> all;
    for (Index point = field.region.lo[axis]; point < field.region.hi[axis]; ++point)
        all.push_back(coordinate(*field->grid, field->location, axis, point));
    return all;
}

FieldPart part_of(FieldPart const& field, Box<3> const& box) {
    auto const& grid = *field->grid;
    check_box({"a region of \"", field->name, "\""}, on_grid(grid, box.lo), on_grid(grid, box.hi),
              on_grid(grid, field->points()));
    if (!box.empty() && intersection(box, field->all_points()) != box)
        fail({"a region of \"", field->name, "\" goes ", describe_box(grid, box), ", but the field exists only ",
              describe_box(grid, field->all_points())});
    return {field, box};
}

FieldPart inner_part(FieldPart const& field, Vec<3> const& layers) {
    auto box = field.region;
    for (int axis = 0; axis < 3; ++axis) {
        if (!spans(field->location, axis))
            continue;
        if (Index const points = field.region.extents()[axis]; layers[axis] < 0 || layers[axis] > points / 2)
            fail({"inner: \"", field->name, "\" has ", points, " points along ", axis_name(axis), ", so from 0 to ",
                  points / 2, " layers can go from each end, and not ", layers[axis]});
        box.lo[axis] += layers[axis];
        box.hi[axis] -= layers[axis];
    }
    return {field, box};
}

stencil::Walls component_walls(int axis, stencil::Boundary const& normal, stencil::Boundary const& tangential,
                               int dimensions) {
    stencil::Walls walls;
    stencil::Boundary* const by_axis[] = {&walls.x, &walls.y, &walls.z};
    for (int across = 0; across < 3; ++across)
        if (across < dimensions)
            *by_axis[across] = across == axis ? normal : tangential;
    return walls;
}

} // namespace suri::detail
