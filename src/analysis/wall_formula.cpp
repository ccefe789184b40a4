// Keeps the description of a wall's functor with its boundary condition.
#include <suri/analysis/wall_formula.hpp>

#include <algorithm>

namespace suri::detail {

namespace {

struct DescribedWallFormula : WallFormula {
    Shared<StageState> stage;
};

} // namespace

Shared<WallFormula> make_wall_formula(Shared<StageState> const& stage, stencil::Location location) {
    WallFormula formula{&*stage->grid, location, false};
    for (auto const& argument : stage->arguments)
        formula.reads_distributed_fields |= argument.field && spans_all(argument.field->location);
    auto const is_itself = [](Argument const& argument) { return argument.role == Role::field && !argument.field; };
    for (auto const& argument : stage->arguments)
        if (argument.field && argument.field->is_metric() && std::ranges::any_of(stage->arguments, is_itself))
            formula.takes_itself_for_cells |= 1 << Metric::of(argument.field->metric).axis;
    return Shared<DescribedWallFormula>(std::in_place, formula, stage);
}

StageState const& formula_of(Condition const& condition) {
    return *static_cast<DescribedWallFormula const&>(*condition.formula).stage;
}

std::vector<StageState const*> wall_formulas(FieldState const& field) {
    std::vector<StageState const*> formulas;
    for (auto const& sides : field.walls)
        for (auto const& wall : sides)
            if (wall.formula)
                formulas.push_back(&formula_of(wall));
    return formulas;
}

} // namespace suri::detail
