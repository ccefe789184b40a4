// Forward mode. A stage's tangent goes before it, while its inputs are still there.
#include "chain_rule.hpp"
#include "derivation.hpp"
#include "utilities.hpp"

#include <suri/autodiff/linearised.hpp>

namespace suri::detail::autodiff {
namespace {

int tangent_of(Derivation& derivation, Algebra& algebra, int value) {
    return push_forward(algebra, value, [&](int leaf) {
        auto const variable = algebra.variable(leaf);
        if (!derivation.is_active(variable))
            return Algebra::zero;
        return algebra.read({derivation.derivative(variable.of, variable.buffer), 0, variable.box},
                            algebra[leaf].offset);
    });
}

void add_tangent(Derivation& derivation, StageState const& stage, Operation& operation, Stages& stages) {
    auto& algebra = operation.algebra;
    auto const name = "tangent of " + stage.name;
    derivation.temporaries.release_all();
    std::vector<Result> results;
    Stages sums;
    for (auto const& assignment : operation.assignments) {
        if (!derivation.is_active(assignment.to))
            continue;
        auto to = derivation.derivative(assignment.to, assignment.buffer);
        int value = tangent_of(derivation, algebra, assignment.value);
        if (operation.is_on_grid && assignment.region.empty()) {
            if (to.scalar)
                sums.push_back(derivation.target.formula(name, algebra, {{to, Algebra::zero}}));
            continue;
        }
        if (assignment.reduction == Reduction::min || assignment.reduction == Reduction::max)
            value = algebra.weighted(derivation.share_in(assignment, algebra, stage.in_float, stages), value);
        if (assignment.reduction != Reduction::none) {
            auto const parts = derivation.temporaries.take(assignment.region, ElementType::float64);
            sums.push_back(take_sum(derivation.target, {parts, assignment.region}, to.scalar));
            to = {parts};
        }
        results.push_back({to, value, assignment.region});
    }
    if (!results.empty() && operation.is_on_grid)
        derivation.write(name, algebra, results, stage.in_float, stages);
    else if (!results.empty())
        stages.push_back(derivation.target.formula(name, algebra, results));
    extend(stages, sums);
}

void add_tangent_of_points(Derivation& derivation, TracedStage& traced, Stages& stages) {
    auto const& stage = *traced.stage;
    auto points = origin_of(stage).points;
    auto const move_to_derivative = [&] {
        points.field = {derivation.derivative({points.field}).field, points.field.region};
        points.walled = points.field;
    };
    if (stage.kind == StageState::Kind::receivers) {
        move_to_derivative();
        auto& receivers = derivation.of_receivers[&*stage.action];
        stages.push_back(receivers ? receivers : receivers = make_receivers(points));
    }
    for (auto& operation : traced.operations) {
        int const value = tangent_of(derivation, operation.algebra, operation.assignments[0].value);
        if (value == Algebra::zero)
            continue;
        move_to_derivative();
        stages.push_back(make_source(
            points, derivation.target.formula("tangent of " + stage.name, operation.algebra, {{{}, value}})));
    }
}

} // namespace

Linearisation make_tangent(Toolkit const& toolkit, Traceable const& part, std::vector<Quantity> const& inputs,
                           suri::autodiff::Code code) {
    Shared<Derivation> const derivation(std::in_place, Direction::forward, toolkit, code, part, inputs);
    Stages stages;
    for (auto& traced : derivation->stages) {
        auto const& stage = *traced.stage;
        if (auto const given = derivation->by_rule(derivation, stage))
            extend(stages, *given);
        else if (stage.kind == StageState::Kind::source || stage.kind == StageState::Kind::receivers)
            add_tangent_of_points(*derivation, traced, stages);
        else
            for (auto& operation : traced.operations)
                add_tangent(*derivation, stage, operation, stages);
        stages.push_back(traced.stage);
        extend(stages, derivation->swaps_after(traced));
    }
    derivation->close();
    return {plan_stages(stages), derivation};
}

} // namespace suri::detail::autodiff
