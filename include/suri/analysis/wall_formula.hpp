// The formulas that give the values on a field's walls, and the one walk over their arguments.
#pragma once

#include <suri/analysis/stage_state.hpp>

namespace suri::detail {

/// `stage` describes the functor, whose result lies at `location`.
Shared<WallFormula> make_wall_formula(Shared<StageState> const& stage, stencil::Location location);

/// Returns the condition's formula, which must exist.
StageState const& formula_of(Condition const& condition);

/// Lists the formulas on the field's walls, by axis, with the low wall first.
std::vector<StageState const*> wall_formulas(FieldState const& field);

/// Visits the arguments of the formulas on a field's walls, and on the walls of the fields that those formulas read.
/// A condition is made before its field, so the walk cannot go round in a circle.
void for_wall_arguments(FieldState const& field, auto const& visit) {
    for (auto const* formula : wall_formulas(field)) {
        for (auto const& argument : formula->arguments) {
            visit(argument);
            if (argument.field)
                for_wall_arguments(*argument.field, visit);
        }
    }
}

/// Says whether `holds` is true of any argument of the stage, or of the formulas on its fields' walls.
bool depends_on(StageState const& stage, auto const& holds) {
    bool found = false;
    auto const look = [&](Argument const& argument) { found = found || holds(argument); };
    for (auto const& argument : stage.arguments) {
        look(argument);
        if (argument.field)
            for_wall_arguments(*argument.field, look);
    }
    return found;
}

} // namespace suri::detail
