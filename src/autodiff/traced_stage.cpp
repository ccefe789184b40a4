// Traces each stage's functor, and spells out the Runge-Kutta update of the stages that give rates.
#include "traced_stage.hpp"

#include "import.hpp"
#include "interpreted_stage.hpp"

#include <suri/autodiff/rules.hpp>
#include <suri/grid/boxes.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

bool is_frozen(StageState const& stage) {
    return rules_of(stage) && rules_of(stage)->is_frozen;
}

/// Returns the box in which the stage reads a field, through any of its slots.
Box<3> box_read(StageState const& stage, Shared<FieldState> const& field) {
    if (field->is_metric())
        return everywhere;
    Box<3> box;
    Vec<3> depth;
    for (auto const& argument : stage.arguments) {
        if (argument.field != field)
            continue;
        depth = max(depth, argument.ghost_depth.widest());
        if (!argument.offsets.empty())
            box = hull(box, {stage.box.lo + argument.offsets.lo, stage.box.hi + argument.offsets.hi - 1});
        if (argument.evolves)
            box = hull(box, argument.region);
    }
    for (int axis = 0; axis < 3; ++axis) {
        auto const extent = [&](int side) {
            return field->walls[axis][side].kind == Wall::Kind::none ? 0 : depth[axis];
        };
        bool const has_ends = spans(field->location, axis) && !stage.grid->axes[axis].periodic;
        box.lo[axis] = has_ends ? greater(box.lo[axis], -extent(0)) : everywhere.lo[axis];
        box.hi[axis] = has_ends ? lesser(box.hi[axis], field->points()[axis] + extent(1)) : everywhere.hi[axis];
    }
    return box;
}

/// Adds the assignments that an integrator makes from a rate.
void add_substep(TracedStage& traced, Argument const& output, NodeId rate) {
    auto const& substep = traced.stage->substep;
    auto& expressions = traced.groups[0].expressions;
    auto& assignments = traced.groups[0].assignments;
    Quantity const field{output.field};
    auto const state = [&](int buffer) {
        return Expression{&expressions, expressions.read({field, buffer, box_read(*traced.stage, output.field)})};
    };
    Expression const dt{&expressions, substep.dt_scalar ? expressions.read({{.scalar = substep.dt_scalar}})
                                                        : expressions.number(substep.dt)};

    // A derivative ignores rounding.
    struct Registers {
        Expression constant(double value) const { return {old.emitter, old.emitter->number(value)}; }
        Expression carry() const { return old; }
        void set_carry(Expression value) const { *kept = value.node; }
        static Expression rounded(Expression value) { return value; }

        Expression old;
        NodeId* kept;
    };
    NodeId carry = NodeId::none;
    Registers const registers{state(Substep::carry_buffer), &carry};
    auto const result =
        runge_kutta_update(substep.update, registers, state(0), state(substep.previous), Expression{&expressions, rate},
                           registers.constant(substep.alpha), substep.beta * dt);
    assignments.push_back({field, result.node, output.region, output.target});
    if (substep.writes_carry())
        assignments.push_back({field, carry, output.region, Substep::carry_buffer});

    for (auto const& rest : boxes_around(output.field->owned(), output.region)) {
        auto& copy = traced.groups.emplace_back(Expressions(traced.stage->grid), true);
        copy.assignments.push_back({field, copy.expressions.read({field, 0, rest}), rest, output.target});
    }
}

void trace_functor(TracedStage& traced, StageState const& stage, void (*call)()) {
    auto graph = ir::trace(call);
    redirect_rates(graph, stage);
    auto& expressions =
        traced.groups.emplace_back(Expressions(stage.grid), stage.kind == StageState::Kind::stencil).expressions;
    auto const leaf = [&](Node const& node) {
        if (node.opcode != Opcode::read)
            return expressions.coordinate_leaf(node);
        auto const& field = argument_at(stage, node.slot).field;
        return expressions.read({.of = {field}, .box = box_read(stage, field), .is_frozen = is_frozen(stage)},
                                node.offset, node.kind);
    };
    auto const values = import_graph(expressions, stage, graph, leaf, is_frozen(*traced.stage));
    for (auto value = values.begin(); auto const& output : graph.outputs) {
        auto const& argument = argument_at(stage, output.slot);
        if (output.is_rate)
            add_substep(traced, argument, *value++);
        else
            traced.groups[0].assignments.push_back(
                {quantity_of(argument), *value++, argument.region, 0, argument.reduction});
    }
}

void trace_frozen(TracedStage& traced) {
    for (auto const& argument : traced.stage->arguments)
        if (argument.written)
            traced.groups.emplace_back(Expressions(traced.stage->grid), bool{argument.field})
                .assignments.push_back(
                    {quantity_of(argument), Expressions::zero,
                     argument.field ? intersection(argument.region, argument.field->owned()) : Box<3>{}});
}

} // namespace

std::vector<TracedStage> trace_stages(Traceable const& part) {
    std::vector<TracedStage> all;
    std::vector<Swap> swaps;
    for (auto const& stage : part.stages) {
        auto& traced = all.emplace_back(stage);
        auto const tracer = std::ranges::find(part.tracers, stage->signature, &Tracer::signature);
        if (stage->attachments.get<InterpretedStage>())
            fail({"stage \"", stage->name, "\" is itself a derivative; there are no second derivatives"});
        if (stage->trace != nullptr || tracer != part.tracers.end())
            trace_functor(traced, *stage, stage->trace != nullptr ? stage->trace : tracer->trace);
        else if (stage->kind == StageState::Kind::source && origin_of(*stage).formula)
            trace_functor(traced, *origin_of(*stage).formula, origin_of(*stage).formula->trace);
        else if ((stage->kind == StageState::Kind::opaque || stage->kind == StageState::Kind::rotation) &&
                 is_frozen(*stage))
            trace_frozen(traced);
        else if (stage->kind == StageState::Kind::stencil || stage->kind == StageState::Kind::scalars)
            fail({"the functor of stage \"", stage->name,
                  "\" is not known here; pass the stage or step with its own type"});
        for (auto const& argument : stage->arguments)
            if (argument.evolves)
                swaps.push_back({argument.field, argument.target});
        if (stage->ends_substep)
            traced.swaps.swap(swaps);
    }
    return all;
}

} // namespace suri::detail::autodiff
