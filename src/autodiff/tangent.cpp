// Forward mode, which turns traced stages into tangent stages. A stage's tangent runs before it, while the stage's
// inputs still have their old values.
#include "tangent.hpp"

#include "chain_rule.hpp"
#include "fixed_stages.hpp"

#include <suri/autodiff/linearised.hpp>
#include <suri/run/columns.hpp>

namespace suri::detail::autodiff {
namespace {

NodeId tangent_of(DifferentiationContext& context, Expressions& expressions, NodeId value) {
    return push_forward(expressions, value, [&](NodeId leaf) {
        auto const variable = expressions.variable(leaf);
        if (!context.is_active(variable))
            return Expressions::zero;
        return expressions.read({context.derivative(variable.of, variable.buffer), 0, variable.box},
                                expressions[leaf].offset);
    });
}

void add_tangent(DifferentiationContext& context, StageState const& stage, AssignmentGroup& group, Stages& stages) {
    auto& expressions = group.expressions;
    auto const name = "tangent of " + stage.name;
    context.temporaries.release_all();
    std::vector<Assignment> results;
    Stages sums;
    for (auto const& assignment : group.assignments) {
        if (!context.is_active(assignment.to))
            continue;
        auto to = context.derivative(assignment.to, assignment.buffer);
        NodeId value = tangent_of(context, expressions, assignment.value);
        if (group.is_on_grid && assignment.region.empty()) {
            if (to.scalar)
                sums.push_back(context.factory.formula(name, expressions, {{to, Expressions::zero}}));
            continue;
        }
        if (assignment.reduction == Reduction::min || assignment.reduction == Reduction::max)
            value = expressions.weighted(context.share_in(assignment, expressions, stage.in_float, stages), value);
        if (assignment.reduction != Reduction::none) {
            auto const parts = context.temporaries.take(assignment.region, ElementType::float64);
            sums.push_back(take_sum(context.factory, {parts, assignment.region}, to.scalar));
            to = {parts};
        }
        results.push_back({to, value, assignment.region});
    }
    if (!results.empty() && group.is_on_grid)
        context.write(name, expressions, results, stage.in_float, stages);
    else if (!results.empty())
        stages.push_back(context.factory.formula(name, expressions, results));
    extend(stages, sums);
}

void add_tangent_of_columns(DifferentiationContext& context, StageState const& stage, Stages& stages) {
    auto const& to = stage.arguments[0];
    auto const& from = stage.arguments[1];
    if (!context.is_active(quantity_of(to)) || to.region.empty())
        return;
    auto operation = *stage.attachments.get<ColumnOperation>();
    auto changes = context.derivative(quantity_of(from)).field;
    if (operation.kind != Reduction::sum && !from.region.empty()) {
        Expressions expressions(stage.grid);
        NodeId const share = context.share_in_column(stage, expressions, stages);
        NodeId const value = expressions.weighted(share, expressions.read({{changes}}));
        changes = context.doubles_like(from.field, "the shares of d_" + to.field->name);
        context.write("tangent of " + stage.name, expressions, {{{changes}, value, from.region}}, false, stages);
    }
    operation.kind = Reduction::sum;
    stages.push_back(
        make_column_stage(operation, {context.derivative(quantity_of(to)).field, to.region}, {changes, from.region}));
}

void add_tangent_of_points(DifferentiationContext& context, TracedStage& traced, Stages& stages) {
    auto const& stage = *traced.stage;
    auto points = origin_of(stage).points;
    auto const move_to_derivative = [&] {
        points.field = {context.derivative({points.field}).field, points.field.region};
        points.walled = points.field;
    };
    if (stage.kind == StageState::Kind::receivers) {
        move_to_derivative();
        auto& receivers = context.of_receivers[&*stage.action];
        stages.push_back(receivers ? receivers : receivers = make_receivers(points));
    }
    for (auto& group : traced.groups) {
        NodeId const value = tangent_of(context, group.expressions, group.assignments[0].value);
        if (value == Expressions::zero)
            continue;
        move_to_derivative();
        stages.push_back(
            make_source(points, context.factory.formula("tangent of " + stage.name, group.expressions, {{{}, value}})));
    }
}

} // namespace

Stages tangent_of(Shared<DifferentiationContext> const& context, TracedStage& traced) {
    Stages stages;
    auto const& stage = *traced.stage;
    if (auto const given = context->stages_from_rule(context, stage))
        extend(stages, *given);
    else if (stage.kind == StageState::Kind::source || stage.kind == StageState::Kind::receivers)
        add_tangent_of_points(*context, traced, stages);
    else if (stage.kind == StageState::Kind::rotation && traced.groups.empty())
        extend(stages, context->rotation_of(stage));
    else if (stage.attachments.get<ColumnOperation>() && traced.groups.empty())
        add_tangent_of_columns(*context, stage, stages);
    else
        for (auto& group : traced.groups)
            add_tangent(*context, stage, group, stages);
    return stages;
}

Linearisation make_tangent(BackendTable const& backend_table, Traceable const& part,
                           std::vector<Quantity> const& inputs, suri::autodiff::Code code) {
    Shared<DifferentiationContext> const context(std::in_place, Direction::forward, backend_table, code, part, inputs);
    Stages stages;
    for (auto& traced : context->stages) {
        extend(stages, tangent_of(context, traced));
        stages.push_back(traced.stage);
        extend(stages, context->swaps_after(traced));
    }
    context->close();
    return {plan_stages(stages), context};
}

} // namespace suri::detail::autodiff
