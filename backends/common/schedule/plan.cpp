#include <suri/schedule/plan.hpp>

#include <algorithm>
#include <span>

namespace suri::detail {
namespace {

using Stages = std::span<Shared<StageState> const>;

/// Whether `use` is set for any argument of the stage that is this field.
bool uses(StageState const& stage, Shared<FieldState> const& field, bool Argument::* use) {
    return std::ranges::any_of(stage.arguments,
                               [&](Argument const& argument) { return argument.field == field && argument.*use; });
}

Vec<3> fill_depth(Stages stages, Shared<FieldState> const& field) {
    Vec<3> depth;
    for (auto const& stage : stages)
        for (auto const& argument : stage->arguments)
            if (argument.field == field)
                depth = max(depth, argument.ghost_depth);
    return depth;
}

bool fills_as_written(Stages stages, std::size_t index, Argument const& output) {
    // With one buffer, a tile would overwrite ghosts that another tile of this stage has yet to read.
    if (!output.swaps && uses(*stages[index], output.field, &Argument::reads_ghosts))
        return false;
    // It pays if the ghosts are read before the field is written again, in this step or the next.
    for (std::size_t later = index + 1;; ++later) {
        auto const& stage = *stages[later % stages.size()];
        if (uses(stage, output.field, &Argument::reads_ghosts))
            return true;
        if (uses(stage, output.field, &Argument::written))
            return false;
    }
}

void add_once(std::vector<FieldState*>& fields, FieldState* field) {
    if (std::ranges::find(fields, field) == fields.end())
        fields.push_back(field);
}

} // namespace

Shared<Plan> make_plan(std::initializer_list<Shared<StageState>> given) {
    Stages const stages = given;
    Shared<Plan> const plan(std::in_place, Plan{stages[0]->grid, {}, {}, {}, {}});
    for (std::size_t index = 0; index < stages.size(); ++index) {
        auto const& stage = stages[index];
        if (stage->grid != plan->grid)
            fail({"make_step: stages \"", stages[0]->name, "\" and \"", stage->name,
                  "\" work on different grids; make one step for each grid"});
        plan->halo = max(plan->halo, stage->halo);
        auto& planned = plan->stages.emplace_back(PlannedStage{stage, {}, {}});
        for (auto const& argument : stage->arguments) {
            if (!argument.field)
                continue;
            PlannedFill const fill{&*argument.field, fill_depth(stages, argument.field)};
            add_once(plan->fields, fill.field);
            if (argument.reads_ghosts)
                planned.needs.push_back(fill);
            if (argument.written)
                planned.outputs.push_back({fill, argument.swaps, fills_as_written(stages, index, argument)});
            if (argument.swaps)
                add_once(plan->double_buffered, fill.field);
        }
    }
    return plan;
}

} // namespace suri::detail
