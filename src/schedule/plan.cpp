// Works out the fills, outputs and buffers of a list of stages.
#include <suri/schedule/exchanges.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

/// Says whether `use` is set for any argument of the stage that is this field.
bool uses(StageState const& stage, Shared<FieldState> const& field, bool Argument::* use) {
    return std::ranges::any_of(stage.arguments,
                               [&](Argument const& argument) { return argument.field == field && argument.*use; });
}

HaloWidths fill_depth(Stages const& stages, Shared<FieldState> const& field) {
    HaloWidths depth;
    for (auto const& stage : stages)
        for (auto const& argument : stage->arguments)
            if (argument.field == field)
                depth = wider(depth, argument.ghost_depth);
    return depth;
}

bool fills_as_written(Stages const& stages, std::size_t index, Argument const& output) {
    if (stages[index]->kind != StageState::Kind::stencil || stages[index]->grid->is_gpu() ||
        output.field->has_formulas() || output.field->has_fitted_walls() || !spans_all(output.field->location) ||
        output.region != output.field->owned())
        return false;
    // With one buffer, a tile would overwrite ghosts that another tile of this stage has yet to read.
    if (output.target == 0 && uses(*stages[index], output.field, &Argument::reads_ghosts))
        return false;
    // Filling now pays if the ghosts are read before the field is written again, in this step or the next.
    for (std::size_t later = index + 1;; ++later) {
        auto const& stage = *stages[later % stages.size()];
        if (uses(stage, output.field, &Argument::reads_ghosts))
            return true;
        if (uses(stage, output.field, &Argument::written))
            return false;
    }
}

std::string defect_of(Stages const& stages) {
    for (auto const& stage : stages) {
        for (auto const& argument : stage->arguments)
            if (argument.evolves && !stage->integrated)
                return join({"stage \"", stage->name, "\" gives a rate of \"", argument.field->name,
                             "\", which only an integrator can use; pass the stage to euler, rk3 or rk4, for example"});
    }
    return stages.empty() ? "the step has no stages; give it some with make_step" : "";
}

void add_field(Plan& plan, Argument const& argument) {
    auto found = std::ranges::find(plan.fields, &*argument.field, &PlannedField::field);
    if (found == plan.fields.end())
        found = plan.fields.insert(found, {&*argument.field});
    found->buffers = greater(found->buffers, argument.target + 1);
    found->written |= argument.written;
}

} // namespace

Shared<Plan> plan_stages(Stages const& stages) {
    if (auto const defect = defect_of(stages); !defect.empty())
        fail({defect});
    Shared<Plan> const plan(std::in_place, stages[0]->grid);
    std::vector<PlannedOutput> evolved;
    for (std::size_t index = 0; index < stages.size(); ++index) {
        auto const& stage = stages[index];
        if (stage->grid != plan->grid)
            fail({"make_step: stages \"", stages[0]->name, "\" and \"", stage->name,
                  "\" work on different grids; make one step for each grid"});
        plan->halo = max(plan->halo, stage->halo);
        plan->ghost_widths = wider(plan->ghost_widths, stage->ghost_widths);
        auto& planned = plan->stages.emplace_back(PlannedStage{stage});
        for (auto const& argument : stage->arguments) {
            plan->reduces |= argument.role == Role::reduction;
            if (!argument.field)
                continue;

            add_field(*plan, argument);
            PlannedFill const fill{&*argument.field, fill_depth(stages, argument.field)};
            if (argument.reads_ghosts && std::ranges::count(planned.needs, fill.field, &PlannedFill::field) == 0)
                planned.needs.push_back(fill);
            if (argument.written) {
                planned.outputs.push_back(
                    {fill, argument.target, argument.region, fills_as_written(stages, index, argument)});
                (argument.evolves ? evolved : planned.commits).push_back(planned.outputs.back());
            }
        }
        if (stage->ends_substep)
            planned.commits.swap(evolved);
    }
    if (plan->grid->ranks)
        plan_exchanges(*plan);
    return plan;
}

Shared<Plan> plan_if_complete(Stages const& stages) {
    auto const defect = defect_of(stages);
    if (defect.empty())
        return plan_stages(stages);
    Shared<Plan> const plan(std::in_place);
    plan->defect = defect;
    for (auto const& stage : stages)
        plan->stages.push_back({stage});
    return plan;
}

Plan const& complete(Plan const& plan) {
    if (!plan.defect.empty())
        fail({plan.defect});
    return plan;
}

void append_stages(Stages& to, Part const& part) {
    if (part.stage != nullptr)
        to.push_back(*part.stage);
    else
        for (auto const& planned : part.plan->stages)
            to.push_back(planned.stage);
}

} // namespace suri::detail
